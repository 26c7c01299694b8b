import { startPostgres } from "../../scripts/postgres-cluster.ts";

/** Uses the server in HOOKLINE_TEST_POSTGRES_URL, or else starts a throw-away one. */
export default async function setup(project) {
  const given = process.env.HOOKLINE_TEST_POSTGRES_URL;
  const cluster = given ? undefined : await startPostgres();
  project.provide("postgresUrl", given ?? cluster.url);
  return () => cluster?.stop();
}
