import { ImagePlus, X } from "lucide-react";
import type { ReactNode } from "react";
import { lackOfRoom, MediaType, type PictureData } from "../../../../shared/protocol/pictures.ts";
import { clip } from "../../../../shared/protocol/text.ts";
import { IconButton } from "../parts/field.tsx";

export function AttachButton({ onFiles }: { onFiles(files: File[]): void }): ReactNode {
  return (
    <label className="button attach">
      <ImagePlus />
      Attach pictures
      <input
        type="file"
        className="unseen"
        accept={MediaType.options.join()}
        multiple={true}
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </label>
  );
}

interface AttachedProps {
  pictures: PictureData[];
  onRemove(picture: PictureData): void;
}

export function Attached({ pictures, onRemove }: AttachedProps): ReactNode {
  return (
    <ul className="actions" aria-label="Attached">
      {pictures.map((picture, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: pasted pictures all have one name
        <li key={at} className="attached">
          {picture.name}
          <IconButton icon={X} label={`Remove ${picture.name}`} onClick={() => onRemove(picture)} />
        </li>
      ))}
    </ul>
  );
}

/** Throws, before it reads any, if one is no picture or would not fit beside the others. */
export async function readPictures(files: File[], others: PictureData[]): Promise<PictureData[]> {
  const sizes = others.map(({ data }) => ({ bytes: (data.length * 3) / 4 }));
  for (const { name, type, size } of files) {
    const problem = MediaType.safeParse(type).success
      ? lackOfRoom(sizes, size)
      : "is no PNG, JPEG, GIF or WebP";
    if (problem !== undefined) throw new Error(`${name} ${problem}.`);
    sizes.push({ bytes: size });
  }
  return await Promise.all(
    files.map(async (file) => ({ name: clip(file.name, 200), data: await base64Of(file) })),
  );
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*?,/, ""));
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
}
