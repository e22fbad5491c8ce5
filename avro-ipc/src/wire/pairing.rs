use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use avro_core::binary::{Reader, Writer};
use avro_core::schema::Parser;
use avro_core::{Payload, Resolver, Schema};

use crate::Protocol;
use crate::call::error::excerpt;
use crate::protocol::Message;
use crate::settings::Settings;

/// A peer's protocol beside ours, with the plans that carry data between them, each compiled on first use.
///
/// Errors are text, because they are for the caller to read.
#[derive(Debug)]
pub(crate) struct Pairing {
    pub(crate) local: Protocol,
    pub(crate) remote: Protocol,
    /// One entry a local message. Empty if the two protocols are the same.
    messages: Box<[Plans]>,
    plans_size: AtomicUsize,
}

#[derive(Debug)]
struct Plans {
    remote: Option<usize>,
    by_flow: [OnceLock<Result<Resolver, String>>; 4],
}

/// Which of a message's schemas a plan is for, and in which direction.
#[derive(Clone, Copy)]
pub(crate) enum Flow {
    RequestIn,
    RequestOut,
    ResultIn,
    ErrorIn,
}

impl Pairing {
    pub(crate) fn new(local: &Protocol, remote: Protocol) -> Self {
        let differing = if local.hash() == remote.hash() { &[] } else { local.messages() };
        let plans = |ours: &Message| Plans {
            remote: remote.message(ours.name()).map(Message::index),
            by_flow: Default::default(),
        };
        let messages = differing.iter().map(plans).collect();
        Self { local: local.clone(), remote, messages, plans_size: AtomicUsize::new(0) }
    }

    /// Parses the text that a peer sent.
    pub(crate) fn parse(local: &Protocol, text: &str, settings: &Settings) -> Result<Self, String> {
        let limit = settings.max_protocol_size;
        if text.len() > limit {
            return Err(format!("its text of {} bytes exceeds max_protocol_size ({limit} bytes)", text.len()));
        }
        let remote = Protocol::parse_with(&Parser::new().lenient().max_text_size(limit), text);
        Ok(Self::new(local, remote.map_err(|error| excerpt(&error.to_string()).to_owned())?))
    }

    /// The peer's version of one of our messages.
    #[inline]
    pub(crate) fn remote_message(&self, local: usize) -> Option<&Message> {
        let index = self.messages.get(local).map_or(Some(local), |plans| plans.remote)?;
        self.remote.messages().get(index)
    }

    /// An upper estimate, which grows as plans are compiled.
    pub(crate) fn memory_size(&self) -> usize {
        self.remote.memory_size() + size_of_val(&*self.messages) + self.plans_size.load(Ordering::Relaxed)
    }

    /// Whether [`plan`](Self::plan) has nothing left to compile.
    #[inline]
    pub(crate) fn has_plan(&self, local: usize, flow: Flow) -> bool {
        self.messages.get(local).is_none_or(|plans| plans.by_flow[flow as usize].get().is_some())
    }

    /// The plan for one of our messages, or `None` if the bytes need no change.
    #[inline]
    pub(crate) fn plan(&self, local: usize, flow: Flow) -> Result<Option<&Resolver>, String> {
        let Some(plans) = self.messages.get(local) else { return Ok(None) };
        let plan = plans.by_flow[flow as usize].get_or_init(|| self.compile(local, flow));
        Ok(Some(plan.as_ref()?).filter(|plan| !plan.is_identity()))
    }

    /// Rewrites one datum in the receiving side's schema.
    #[inline]
    pub(crate) fn resolve(
        &self,
        local: usize,
        flow: Flow,
        data: Payload,
        settings: &Settings,
    ) -> Result<Payload, String> {
        let Some(plan) = self.plan(local, flow)? else { return Ok(data) };
        let data = data.into_bytes();
        let mut writer = Writer::with_capacity(data.len().min(4096) + 64);
        let mut reader = Reader::shared(&data).with_limits(settings.limits_for_resolving());
        plan.resolve(&mut reader, &mut writer).map_err(|error| error.to_string())?;
        Ok(writer.into_payload())
    }

    fn compile(&self, local: usize, flow: Flow) -> Result<Resolver, String> {
        let ours = &self.local.messages()[local];
        let theirs = self.remote_message(local).ok_or("the peer's protocol lacks the message")?;
        let (writer, reader): (&Schema, &Schema) = match flow {
            Flow::RequestIn => (theirs.request(), ours.request()),
            Flow::RequestOut => (ours.request(), theirs.request()),
            Flow::ResultIn => (theirs.response(), ours.response()),
            Flow::ErrorIn => (theirs.errors(), ours.errors()),
        };
        let plan = Resolver::new(writer, reader).map_err(|error| error.to_string());
        self.plans_size.fetch_add(plan.as_ref().map_or_else(String::len, Resolver::memory_size), Ordering::Relaxed);
        plan
    }
}
