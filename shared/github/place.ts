/** A repository, as GitHub's paths name it. */
export type Place = { owner: string; repo: string };

export function placeOf(fullName: string): Place {
  const [owner = "", repo = ""] = fullName.split("/");
  return { owner, repo };
}
