/** Several rules ask the same questions of a finished run, so each answer is kept for as long as its subject is. */
export function memoized<Subject extends object, Answer extends object | string | boolean>(
  compute: (subject: Subject) => Answer,
): (subject: Subject) => Answer {
  const answers = new WeakMap<Subject, Answer>();
  return (subject) => {
    let answer = answers.get(subject);
    if (answer === undefined) answers.set(subject, (answer = compute(subject)));
    return answer;
  };
}

const MAX_TEXTS = 50_000;

/** The same for a question about a name. It forgets all once it holds too many. */
export function memoizedText<Answer extends object | string | boolean | null>(
  compute: (text: string) => Answer,
): (text: string) => Answer {
  const answers = new Map<string, Answer>();
  return (text) => {
    let answer = answers.get(text);
    if (answer === undefined) {
      if (answers.size >= MAX_TEXTS) answers.clear();
      answers.set(text, (answer = compute(text)));
    }
    return answer;
  };
}
