/** Several rules ask the same questions of a finished run, so each answer is kept for as long as its subject is. */
export function memoized<Subject extends object, Answer extends object | string>(
  compute: (subject: Subject) => Answer,
): (subject: Subject) => Answer {
  const answers = new WeakMap<Subject, Answer>();
  return (subject) => {
    const answer = answers.get(subject) ?? compute(subject);
    answers.set(subject, answer);
    return answer;
  };
}
