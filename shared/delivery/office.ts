/** What the API knows of the courier. */
export interface CourierOffice {
  /** Has it look at the reminders now. */
  readonly wake: () => Promise<void>;
  readonly allowHosts: readonly string[];
  /** Whether it has a topic to send mail through. */
  readonly sendsMail: boolean;
}
