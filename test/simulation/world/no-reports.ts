/** Takes the place of the runner's search for JUnit reports, which reads a real disk. */
export async function findFreshXml() {
  return { paths: [], isPartial: false };
}
