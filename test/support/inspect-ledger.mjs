// A program of its own, since a ledger may be on a disk that the test cannot see.
import Database from "libsql";

const database = new Database(process.argv[2]);
const column = (sql) => database.prepare(sql).raw().all().flat();
const findings = {
  integrity: column("PRAGMA integrity_check"),
  slots: column("SELECT sk FROM items WHERE pk = 'slots'"),
  leases: column("SELECT sk FROM items WHERE sk LIKE 'beat#%' AND body ->> 'end' IS NULL"),
  goals: column("SELECT DISTINCT pk FROM items WHERE pk LIKE 'goal#g%'").length,
};
process.stdout.write(JSON.stringify(findings));
