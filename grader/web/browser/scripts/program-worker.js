// The web worker that runs students' programs, one process after another.
// It posts output as a string, and answers each order with how the process stands.
import { Interpreter } from "./interpreter.js";

let interpreter;
let orders = Promise.resolve();

async function obey(order) {
  if (order.do === "boot") interpreter = await Interpreter.boot(order.runtime);
  else if (order.do === "start") interpreter.start(order);
  else order.lines.forEach((line) => interpreter.receive(line));
  postMessage({ ending: interpreter.ending, isWornOut: interpreter.isWornOut });
}

onmessage = ({ data }) => {
  orders = orders.then(() => obey(data)).catch((error) => postMessage({ failure: String(error) }));
};
