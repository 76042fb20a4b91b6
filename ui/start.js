import start from "./moorage-ui.js";

start();
