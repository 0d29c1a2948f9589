import { Methods, type CreateOptions } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Diagnosis, Page, Task } from './types.js';

/** What `muster doctor` asks. */
export class DiagnosticMethods extends Methods {
  /** Examines the deployment, without calling a model. */
  getDiagnostics(options?: RequestOptions): Promise<Page<Diagnosis>> {
    return this.transport.json('GET', ['diagnostics'], { ...options });
  }

  /** A local server's metrics, in Prometheus's text format. It needs the deployment's own key. */
  getMetrics(options?: RequestOptions): Promise<string> {
    return this.transport.text('GET', ['metrics'], { ...options });
  }

  /** Sends `/mcp` one JSON-RPC message, and gives the reply as it came: JSON, or a stream of events. */
  sendMcpMessage(body: object, options?: RequestOptions): Promise<string> {
    return this.transport.text('POST', ['mcp'], { body, idempotent: false, ...options });
  }

  /** Starts a small task that tries each role's model. Each subtask's output is a JSON list of diagnoses. */
  probeModels(options?: CreateOptions): Promise<Task> {
    return this.create(['diagnostics', 'models'], {}, options);
  }
}
