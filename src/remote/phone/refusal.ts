/** A request that is turned down, with a message for whoever sent it. */
export class Refusal extends Error {
  readonly status: 400 | 401 | 403 | 404 | 409 | 503;

  constructor(status: Refusal["status"], message: string) {
    super(message);
    this.status = status;
  }
}
