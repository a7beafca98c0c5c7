import type { ReactNode } from "react";
import {
  describePicture,
  describeScreenshot,
  type Picture,
} from "../../../../shared/protocol/pictures.ts";
import type { TaskView } from "../../../../shared/protocol/task.ts";
import { useRead } from "../data/read.ts";
import { Card } from "../parts/page.tsx";
import { Loaded } from "../parts/states.tsx";
import { Prose } from "../parts/text.tsx";

export function Pictures({ goal, pictures }: { goal: string; pictures: Picture[] }): ReactNode {
  return pictures.map((one) => (
    <Figure
      key={`${one.id} ${one.name}`}
      goal={goal}
      picture={one}
      caption={describePicture(one)}
    />
  ));
}

export function ScreenshotsCard({
  task: { id, goal, screenshots },
}: {
  task: TaskView;
}): ReactNode {
  if (screenshots.length === 0) return null;
  return (
    <Card title="Screenshots">
      {screenshots.map((one) => (
        <Figure
          key={`${one.task} ${one.by} ${one.id}`}
          goal={goal}
          picture={one}
          caption={describeScreenshot(one, id)}
        />
      ))}
    </Card>
  );
}

/** An image's own request would carry no token, so its content is read through the API. */
function Figure(props: { goal: string; picture: Picture; caption: string }): ReactNode {
  const { goal, caption } = props;
  const { id, name, mediaType, width, height } = props.picture;
  const params = { goal, picture: id };
  const reading = useRead(["picture", id], (api) => api.getPicture({ params }), "still");
  return (
    <figure className="picture">
      <Loaded reading={reading}>
        {({ data }) => (
          <img src={`data:${mediaType};base64,${data}`} alt={name} width={width} height={height} />
        )}
      </Loaded>
      <figcaption>
        <Prose text={caption} />
      </figcaption>
    </figure>
  );
}
