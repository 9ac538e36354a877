import { APP_ROUTES } from "./apps.js";
import { CHECK_ROUTES } from "./checks.js";
import { COMMENT_ROUTES } from "./comments.js";
import { GRAPHQL_ROUTE } from "./graphql.js";
import { PULL_ROUTES } from "./pulls.js";
import { REPOSITORY_ROUTES } from "./repositories.js";
import { REVIEW_ROUTES } from "./reviews.js";

/** The first that matches answers, so a longer path comes before one whose parameter could swallow it. */
export const ROUTES = [
  ...APP_ROUTES,
  ...CHECK_ROUTES,
  ...COMMENT_ROUTES,
  ...REVIEW_ROUTES,
  ...PULL_ROUTES,
  ...REPOSITORY_ROUTES,
  GRAPHQL_ROUTE,
];
