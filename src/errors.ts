/** Input that Gatehouse cannot work with. Its message names the cause and the next step, and is shown without a stack. */
export class UserError extends Error {
  override readonly name = "UserError";
}
