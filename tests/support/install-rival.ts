// Runs before the test files, since two of them that installed it at once would delete each other's files.
export { installRival as setup } from "../../bench/rival/examples.ts";
