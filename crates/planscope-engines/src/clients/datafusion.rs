//! DataFusion, compiled in.

use datafusion::error::DataFusionError;
use datafusion::prelude::{SessionConfig, SessionContext};
use futures_util::StreamExt;
use futures_util::future::{AbortHandle, AbortRegistration, Abortable};
use planscope_core::run::Value;
use tokio::runtime::{Builder, Runtime};

use crate::{Cancel, Connection, Error, Options, Result, Sink, Target};

struct Embedded {
    context: SessionContext,
    runtime: Runtime,
    /// The other end of the last canceller.
    abort: Option<AbortRegistration>,
}

pub fn connect(_: &Target, _: &Options) -> Result<Box<dyn Connection>> {
    let runtime = Builder::new_multi_thread().enable_all().build().map_err(|error| Error::Open(error.to_string()))?;
    let context = SessionContext::new_with_config(SessionConfig::new().with_information_schema(true));
    Ok(Box::new(Embedded { context, runtime, abort: None }))
}

impl Connection for Embedded {
    fn run(&mut self, sql: &str, _: &[Value], sink: &mut Sink) -> Result<()> {
        let context = &self.context;
        let query = async {
            let mut batches = context.sql(sql).await?.execute_stream().await?;
            while let Some(batch) = batches.next().await {
                sink.batch(&batch?);
            }
            Ok::<_, DataFusionError>(())
        };
        // Dropping the stream stops its tasks.
        let abort = self.abort.take().unwrap_or_else(|| AbortHandle::new_pair().1);
        let outcome = self.runtime.block_on(Abortable::new(query, abort));
        outcome.map_err(|_| Error::Interrupted)?.map_err(|error| Error::Statement(error.strip_backtrace()))
    }

    fn canceller(&mut self) -> Cancel {
        let (handle, abort) = AbortHandle::new_pair();
        self.abort = Some(abort);
        Box::new(move || handle.abort())
    }
}
