/** Faults planted between the product and its ports. Each takes away one thing that a rule rests on. */
import type { Ports } from '../../shared/ports/index.js';
import type { Records, StoredRecord } from '../../shared/ports/storage.js';
import type { Rule } from './simulate.js';
import type { Plant } from './world/platform.js';

export interface PlantedFault {
  readonly name: string;
  /** The rule that must catch it. */
  readonly rule: Rule;
  /** Whether it shows only where agents work together. Default: false. */
  readonly sociable?: true;
  readonly plant: Plant;
}

const inPorts =
  (change: (ports: Ports) => Partial<Ports>): Plant =>
  (wiring) => ({ ...wiring, ports: { ...wiring.ports, ...change(wiring.ports) } });

const inRecords = (change: (records: Records) => Partial<Records>): Plant =>
  inPorts(({ records }) => ({ records: { ...records, ...change(records) } }));

const inDispatches = (change: (body: string) => string): Plant =>
  inPorts(({ queues }) => ({
    queues: {
      ...queues,
      send: (queue, messages) =>
        queues.send(
          queue,
          messages.map((message) =>
            queue === 'reports' ? message : { ...message, body: change(message.body) },
          ),
        ),
    },
  }));

const onlyIn =
  (victim: string, plant: Plant): Plant =>
  (wiring, functionName) =>
    functionName === victim ? plant(wiring, functionName) : wiring;

export const PLANTED_FAULTS: readonly PlantedFault[] = [
  {
    name: 'a commit that loses its race is acknowledged',
    rule: 'nothing acknowledged is lost',
    plant: onlyIn(
      'api',
      inPorts(({ ledger }) => ({
        ledger: { ...ledger, append: (entry) => ledger.append(entry).then(() => true) },
      })),
    ),
  },
  {
    name: 'no lease check',
    rule: 'nothing stored is bought again',
    plant: inRecords((records) => {
      // Each worker sees only its own claims, so each believes that it holds the lease.
      const own = new Map<string, StoredRecord>();
      return {
        get: async (key) => (key.sort === 'lease' && own.get(key.partition)) || records.get(key),
        async put(record) {
          if (record.sort === 'lease') own.set(record.partition, record);
          return (await records.put(record)) || record.sort === 'lease';
        },
      };
    }),
  },
  {
    name: 'a journal that forgets',
    rule: 'nothing stored is bought again',
    plant: inRecords((records) => ({
      query: async (partition, query) =>
        (await records.query(partition, query)).filter(() => !partition.endsWith('#j')),
      put: async (record) => (await records.put(record)) || record.partition.endsWith('#j'),
    })),
  },
  {
    name: 'no reservation',
    rule: 'a budget is never exceeded',
    plant: inRecords((records) => ({ add: (key, amounts) => records.add(key, amounts) })),
  },
  {
    name: 'a refund made twice',
    rule: 'a budget is never exceeded',
    plant: inRecords((records) => ({
      async add(key, amounts, ceilings) {
        if (!ceilings) await records.add(key, amounts);
        return records.add(key, amounts, ceilings);
      },
    })),
  },
  {
    name: 'workers that never hear of a lowered cap',
    rule: 'a budget is never exceeded',
    plant: inRecords((records) => ({ put: async (record) => record.sort === 'cap' || records.put(record) })),
  },
  {
    name: "an agent's share that is not enforced",
    rule: 'a budget is never exceeded',
    plant: inRecords((records) => ({
      add: (key, amounts, ceilings) =>
        records.add(key, amounts, ceilings && { tokens: ceilings.tokens!, nano_usd: ceilings.nano_usd! }),
    })),
  },
  {
    name: "a project's cap that is not enforced",
    rule: 'a budget is never exceeded',
    plant: inRecords((records) => ({
      add: (key, amounts, ceilings) =>
        records.add(key, amounts, key.partition.endsWith('#budget') ? undefined : ceilings),
    })),
  },
  {
    name: 'a gate that ignores a failed check',
    rule: 'no package without proof',
    plant: ({ checks, ...wiring }) => ({
      ...wiring,
      checks: {
        ...checks,
        async run(request, signal) {
          const run = await checks.run(request, signal);
          return { ...run, result: { ...run.result, passed: true } };
        },
      },
    }),
  },
  {
    name: 'a request for changes read as approval',
    rule: 'no package without proof',
    plant: ({ models, ...wiring }) => ({
      ...wiring,
      models: {
        ...models,
        async complete(request, signal) {
          const { message, ...reply } = await models.complete(request, signal);
          return {
            ...reply,
            message: { ...message, content: message.content.replace('request_changes', 'approve') },
          };
        },
      },
    }),
  },
  {
    name: 'a lock table that forgets',
    rule: 'claims exclude each other',
    sociable: true,
    plant: inRecords((records) => ({
      get: async (key) => (key.partition.endsWith('#locks') ? undefined : records.get(key)),
      put: async (record) => record.partition.endsWith('#locks') || records.put(record),
    })),
  },
  {
    name: 'dispatches that carry no mail',
    rule: 'mail arrives once',
    sociable: true,
    plant: inDispatches((body) =>
      body.replace(/"messages":\[\{.*?\}\]\},"responses"/, '"messages":[]},"responses"'),
    ),
  },
  {
    name: "a child's result that is changed on its way",
    rule: 'children serve their parents',
    sociable: true,
    plant: inDispatches((body) => body.replace(/("status":"done","text":")Done/, '$1Undone')),
  },
  {
    name: 'no sweeper',
    rule: 'no task hangs',
    plant: onlyIn(
      'sweeper',
      inRecords(() => ({ query: async () => [] })),
    ),
  },
  {
    name: 'no live marker',
    rule: 'no task hangs',
    plant: inRecords((records) => ({
      put: async (record) => record.partition.startsWith('#live#') || records.put(record),
    })),
  },
  {
    name: 'a relay that swallows errors from the bus',
    rule: 'events are whole',
    plant: inPorts(({ bus }) => ({
      bus: { publish: (events) => bus.publish(events).catch(() => undefined) },
    })),
  },
];
