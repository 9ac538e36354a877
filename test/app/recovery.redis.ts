import { recoveryTests } from "./recovery.js";

recoveryTests("redis");
