export class HttpError extends Error {
  name = "HttpError";

  constructor(status, message, headers = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
  }
}
