export { default } from "../bench/playwright.config.js";
