import { Lightbulb } from "lucide-react";
import type { ReactNode } from "react";
import type { Lesson } from "../../../../shared/protocol/lesson.ts";
import { plural } from "../../../../shared/protocol/text.ts";
import { useRead } from "../data/read.ts";
import { Card, Page } from "../parts/page.tsx";
import { EmptyCard, Loaded } from "../parts/states.tsx";
import { Prose } from "../parts/text.tsx";
import { Citations } from "./citations.tsx";

export function Lessons(): ReactNode {
  const reading = useRead(["lessons"], (api) => api.listLessons({ query: {} }));
  return (
    <Page
      title="Lessons"
      about="What past repairs have taught. Briefs carry those that bear on their work."
    >
      <Loaded reading={reading}>{({ items }) => <Domains lessons={items} />}</Loaded>
    </Page>
  );
}

function Domains({ lessons }: { lessons: Lesson[] }): ReactNode {
  if (lessons.length === 0) {
    const text = "The librarian writes them after a goal that needed a repair, or that failed.";
    return <EmptyCard icon={Lightbulb} title="No lessons yet" text={text} />;
  }
  return [...Map.groupBy(lessons, ({ domain }) => domain)].map(([domain, own]) => (
    <Card key={domain} title={domain} aside={plural(own.length, "lesson")}>
      <ul className="rows padded">
        {own.map(({ id, text, author, cites }) => (
          <li key={id} className="stack">
            <Prose text={text} />
            <p className="meta">
              <code>{id}</code>
              <span>by {author}</span>
              <Citations cites={cites} />
            </p>
          </li>
        ))}
      </ul>
    </Card>
  ));
}
