//! DataFusion, compiled in.

use datafusion::error::DataFusionError;
use datafusion::prelude::{SessionConfig, SessionContext};
use futures_util::StreamExt;
use futures_util::future::{AbortHandle, AbortRegistration, Abortable};
use planscope_core::limits::STACK_BYTES;
use planscope_core::run::Value;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc;

use crate::{Cancel, Connection, Error, Options, Result, Sink, Target};

struct Embedded {
    context: SessionContext,
    runtime: Runtime,
    /// The other end of the last canceller.
    abort: Option<AbortRegistration>,
}

pub fn connect(_: &Target, _: &Options) -> Result<Box<dyn Connection>> {
    let context = SessionContext::new_with_config(SessionConfig::new().with_information_schema(true));
    Ok(Box::new(Embedded { context, runtime: runtime()?, abort: None }))
}

fn runtime() -> Result<Runtime> {
    let built = Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build();
    built.map_err(|error| Error::Open(error.to_string()))
}

impl Connection for Embedded {
    fn run(&mut self, sql: &str, _: &[Value], sink: &mut Sink) -> Result<()> {
        let (context, sql, (sender, mut receiver)) = (self.context.clone(), sql.to_owned(), mpsc::channel(1));
        let query = self.runtime.spawn(async move {
            let mut batches = context.sql(&sql).await?.execute_stream().await?;
            while let Some(batch) = batches.next().await {
                _ = sender.send(batch?).await;
            }
            Ok::<_, DataFusionError>(())
        });
        let drain = async {
            while let Some(batch) = receiver.recv().await {
                sink.batch(&batch);
            }
            query.await
        };
        let abort = self.abort.take().unwrap_or_else(|| AbortHandle::new_pair().1);
        let Ok(outcome) = self.runtime.block_on(Abortable::new(drain, abort)) else {
            // Some joins never look for a cancel, so their threads are left behind.
            std::mem::replace(&mut self.runtime, runtime()?).shutdown_background();
            return Err(Error::Interrupted);
        };
        let outcome = outcome.map_err(|panic| Error::Statement(panic.to_string()))?;
        outcome.map_err(|error| Error::Statement(error.strip_backtrace()))
    }

    fn canceller(&mut self) -> Cancel {
        let (handle, abort) = AbortHandle::new_pair();
        self.abort = Some(abort);
        Box::new(move || handle.abort())
    }
}
