/** luaparse's tree, with the four node types that Luau adds. Type syntax is read and dropped. */

export interface Ranged {
  range: [number, number];
}

export interface Identifier extends Ranged {
  type: "Identifier";
  name: string;
}

export interface VarargLiteral extends Ranged {
  type: "VarargLiteral";
  value: "...";
  raw: string;
}

export interface StringLiteral extends Ranged {
  type: "StringLiteral";
  value: string;
  raw: string;
}

export interface MemberExpression extends Ranged {
  type: "MemberExpression";
  indexer: "." | ":";
  identifier: Identifier;
  base: Expression;
}

export interface FunctionDeclaration extends Ranged {
  type: "FunctionDeclaration";
  identifier: Identifier | MemberExpression | null;
  isLocal: boolean;
  parameters: (Identifier | VarargLiteral)[];
  body: Statement[];
}

export type TableField = Ranged &
  (
    | { type: "TableKey"; key: Expression; value: Expression }
    | { type: "TableKeyString"; key: Identifier; value: Expression }
    | { type: "TableValue"; value: Expression }
  );

export interface TableConstructor extends Ranged {
  type: "TableConstructorExpression";
  fields: TableField[];
}

export type Call = Ranged &
  (
    | { type: "CallExpression"; base: Expression; arguments: Expression[] }
    | { type: "TableCallExpression"; base: Expression; arguments: TableConstructor }
    | { type: "StringCallExpression"; base: Expression; argument: StringLiteral }
  );

export type Expression =
  | Identifier
  | VarargLiteral
  | StringLiteral
  | MemberExpression
  | FunctionDeclaration
  | TableConstructor
  | Call
  | (Ranged &
      (
        | { type: "NumericLiteral"; value: number; raw: string }
        | { type: "BooleanLiteral"; value: boolean; raw: string }
        | { type: "NilLiteral"; value: null; raw: string }
        | { type: "IndexExpression"; base: Expression; index: Expression }
        | { type: "UnaryExpression"; operator: string; argument: Expression }
        | { type: "BinaryExpression"; operator: string; left: Expression; right: Expression }
        | { type: "LogicalExpression"; operator: "and" | "or"; left: Expression; right: Expression }
        | { type: "IfExpression"; condition: Expression; consequent: Expression; alternate: Expression }
        | { type: "InterpolatedString"; parts: Expression[] }
      ));

export type Clause = Ranged &
  (
    | { type: "IfClause" | "ElseifClause"; condition: Expression; body: Statement[] }
    | { type: "ElseClause"; body: Statement[] }
  );

export type Statement =
  | FunctionDeclaration
  | (Ranged &
      (
        | { type: "LocalStatement"; variables: Identifier[]; init: Expression[] }
        | { type: "AssignmentStatement"; variables: Expression[]; init: Expression[] }
        | { type: "CompoundAssignment"; operator: string; variable: Expression; value: Expression }
        | { type: "CallStatement"; expression: Call }
        | { type: "IfStatement"; clauses: Clause[] }
        | { type: "WhileStatement" | "RepeatStatement"; condition: Expression; body: Statement[] }
        | { type: "DoStatement"; body: Statement[] }
        | {
            type: "ForNumericStatement";
            variable: Identifier;
            start: Expression;
            end: Expression;
            step: Expression | null;
            body: Statement[];
          }
        | { type: "ForGenericStatement"; variables: Identifier[]; iterators: Expression[]; body: Statement[] }
        | { type: "ReturnStatement"; arguments: Expression[] }
        | { type: "BreakStatement" | "ContinueStatement" }
        | { type: "LabelStatement" | "GotoStatement"; label: Identifier }
      ));

export interface Chunk extends Ranged {
  type: "Chunk";
  body: Statement[];
}
