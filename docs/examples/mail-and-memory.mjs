// Mail and memory reach the next brief. An agent can ask a person, whose reply resumes it.
import { openScratchOrg, USUAL } from "./scratch.mjs";

const org = await openScratchOrg({
  work(request) {
    const { mail, memory } = request.brief;
    const reply = mail.find(({ kind }) => kind === "reply");
    if (reply === undefined) return { summary: "Unsure", needsHuman: "Tabs or spaces?" };
    console.log(reply.text); // Spaces.
    console.log(memory.some((text) => text.includes("on Fridays"))); // true
    return USUAL.work(request);
  },
});
await org.memory.add({ text: "We release on Fridays.", scope: "company" });
const { id } = await org.submit("Format the code", { assignee: "dev" });
await org.drain();

const [held] = await org.inspect.stuck();
await org.mail.send({ to: held.id, text: "Spaces." });
await org.drain();
console.log((await org.inspect.task(id)).status); // done
await org.close();
