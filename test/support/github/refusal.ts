/** An answer that is no success, in the form that GitHub gives it. */
export class Refusal extends Error {
  constructor(status, message, { headers, errors } = {}) {
    super(message);
    const documentation_url = "https://docs.github.com/rest";
    Object.assign(this, { status, headers, json: { message, errors, documentation_url } });
  }
}

export function found(thing) {
  if (thing === undefined) throw new Refusal(404, "Not Found");
  return thing;
}

export function invalid(message) {
  return new Refusal(422, "Validation Failed", { errors: [{ code: "custom", message }] });
}

export function within(limit, field, text) {
  if ((text ?? "").length > limit)
    throw invalid(`${field} is too long (maximum is ${limit} characters)`);
  return text;
}
