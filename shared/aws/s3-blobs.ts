import {
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
  type S3ClientConfig,
} from "@aws-sdk/client-s3";
import type { Blobs } from "../kernel/core/ports.ts";
import { isNamed, withTimeouts } from "./client-config.ts";

export function s3Blobs(Bucket: string, config: S3ClientConfig = {}): Blobs {
  const client = new S3Client(withTimeouts(config, 10_000));
  return {
    async put(Key, text) {
      const ContentType = "text/plain; charset=utf-8";
      await client.send(
        new PutObjectCommand({ Bucket, Key, Body: Buffer.from(text), ContentType }),
      );
    },

    async get(Key) {
      try {
        const { Body } = await client.send(new GetObjectCommand({ Bucket, Key }));
        return Buffer.from((await Body?.transformToByteArray()) ?? []).toString();
      } catch (error) {
        // S3 says this only to a caller who may list the bucket. Others are told "access denied".
        if (isNamed(error, "NoSuchKey")) return undefined;
        throw error;
      }
    },

    async list({ after, limit }) {
      const found: Awaited<ReturnType<Blobs["list"]>> = [];
      // S3 may answer with a short page that is not the last.
      for (let isCut = true; isCut && found.length < limit; ) {
        const range = { StartAfter: found.at(-1)?.key ?? after, MaxKeys: limit - found.length };
        const page = await client.send(
          new ListObjectsV2Command({ Bucket, Prefix: "goals/", ...range }),
        );
        for (const { Key = "", Size = 0 } of page.Contents ?? [])
          found.push({ key: Key, bytes: Size });
        isCut = page.IsTruncated === true;
      }
      return found;
    },
  };
}
