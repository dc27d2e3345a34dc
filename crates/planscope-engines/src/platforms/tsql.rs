//! Synapse's dedicated pools and Fabric's warehouses, which speak Transact-SQL and have no read-only transaction.

use planscope_core::Plan;

use crate::generic::{self, Description, Link, Literals, Plans, Sql};
use crate::{Error, Platform, Result, Tested, sql};

pub const SYNAPSE: Platform = generic::billed("synapse", Tested::Never, &DESCRIPTION);
pub const FABRIC: Platform =
    generic::billed("fabric", Tested::Never, &Description { plans: Plans::Estimated(showplan), ..DESCRIPTION });

const DESCRIPTION: Description = Description {
    reach: generic::vendor!("mssql", "PLANSCOPE_MSSQL_LIBRARY", "mssql-python"),
    literals: Literals {
        // A national string would keep an index on a plain column from being searched.
        text: |text| format!("{}{}", if text.is_ascii() { "" } else { "N" }, sql::string(text)),
        blob: ("0x", ""),
        truths: ["0", "1"],
    },
    version: "SELECT CAST(SERVERPROPERTY('ProductVersion') AS varchar(128))",
    set: generic::no_settings,
    statement_words: "ALTER BACKUP BEGIN BULK CHECKPOINT COMMIT COPY CREATE DBCC DECLARE DELETE DENY DISABLE DROP ENABLE \
        EXEC EXECUTE GRANT INSERT KILL MERGE RECONFIGURE RENAME RESTORE REVERT REVOKE ROLLBACK SAVE SETUSER SHUTDOWN \
        TRUNCATE UPDATE UPDATETEXT WAITFOR WRITETEXT",
    objection: |link, sql| Ok(link.calls(sql, "OPENQUERY OPENDATASOURCE")),
    ..Description::STANDARD
};

/// While SHOWPLAN is on, statements are planned instead of run.
fn showplan(link: &mut Link, sql: &Sql) -> Result<Plan> {
    link.execute("SET SHOWPLAN_XML ON")?;
    // A driver that wraps each statement in a procedure loses the setting, and would then run a write.
    let plan = link.text("SELECT 1").and_then(|probe| match probe.contains("<ShowPlanXML") {
        true => link.plan("", sql),
        false => Err(Error::Refused("this driver does not keep SET SHOWPLAN_XML, so nothing can be planned".into())),
    });
    link.control("SET SHOWPLAN_XML OFF").and(plan)
}
