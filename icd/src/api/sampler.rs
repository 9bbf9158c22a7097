//! Samplers.

use ferrocl_runtime::{Addressing, Filter, Sampler};

use super::prelude::*;

const ADDRESSING: [(cl_addressing_mode, Addressing); 5] = [
    (CL_ADDRESS_NONE, Addressing::None),
    (CL_ADDRESS_CLAMP_TO_EDGE, Addressing::ClampToEdge),
    (CL_ADDRESS_CLAMP, Addressing::Clamp),
    (CL_ADDRESS_REPEAT, Addressing::Repeat),
    (CL_ADDRESS_MIRRORED_REPEAT, Addressing::MirroredRepeat),
];
const FILTERS: [(cl_filter_mode, Filter); 2] =
    [(CL_FILTER_NEAREST, Filter::Nearest), (CL_FILTER_LINEAR, Filter::Linear)];

fn mode_of<T: Copy>(modes: &[(cl_uint, T)], code: cl_uint, what: &str) -> Result<T> {
    let mode = modes.iter().find(|mode| mode.0 == code).map(|mode| mode.1);
    mode.ok_or_else(|| error!(CL_INVALID_VALUE, "{code:#x} is no {what}"))
}

fn code_of<T: PartialEq>(modes: &[(cl_uint, T)], wanted: T) -> cl_uint {
    modes.iter().find(|mode| mode.1 == wanted).map_or(0, |mode| mode.0)
}

pub(crate) fn create(
    context: Id<Context>,
    normalised: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<Handle> {
    make(context, normalised, addressing, filter, Box::default())
}

fn make(
    context: Id<Context>,
    normalised: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
    list: Box<[u64]>,
) -> Result<Handle> {
    let context = context.get()?;
    let normalised = mode_of(&[(CL_FALSE, false), (CL_TRUE, true)], normalised, "truth value")?;
    let (addressing, filter) =
        (mode_of(&ADDRESSING, addressing, "addressing mode")?, mode_of(&FILTERS, filter, "filter mode")?);
    Ok(publish(Sampler::new(context, normalised, addressing, filter, list)))
}

pub(crate) fn create_with_properties(
    context: Id<Context>,
    properties: Properties<cl_sampler_properties>,
) -> Result<Handle> {
    let (mut normalised, mut addressing, mut filter) = (None, None, None);
    for (name, value) in properties.iter() {
        let setting = match cl_uint::try_from(name) {
            Ok(CL_SAMPLER_NORMALIZED_COORDS) => &mut normalised,
            Ok(CL_SAMPLER_ADDRESSING_MODE) => &mut addressing,
            Ok(CL_SAMPLER_FILTER_MODE) => &mut filter,
            _ => return Err(error!(CL_INVALID_VALUE, "{name:#x} is no sampler property")),
        };
        let is_new = setting.replace(value.try_into().unwrap_or(cl_uint::MAX)).is_none();
        require!(is_new, CL_INVALID_VALUE, "the sampler property {name:#x} is given twice");
    }
    make(
        context,
        normalised.unwrap_or(CL_TRUE),
        addressing.unwrap_or(CL_ADDRESS_CLAMP),
        filter.unwrap_or(CL_FILTER_NEAREST),
        properties.copy(),
    )
}

pub(crate) fn get_info(id: Id<Sampler>, name: cl_sampler_info, query: Query) -> Result {
    let sampler = id.get()?;
    match name {
        CL_SAMPLER_REFERENCE_COUNT => query.value::<cl_uint>(id.references()?),
        CL_SAMPLER_CONTEXT => query.value(sampler.context.handle()),
        CL_SAMPLER_NORMALIZED_COORDS => query.value(sampler.normalised),
        CL_SAMPLER_ADDRESSING_MODE => query.value(code_of(&ADDRESSING, sampler.addressing)),
        CL_SAMPLER_FILTER_MODE => query.value(code_of(&FILTERS, sampler.filter)),
        CL_SAMPLER_PROPERTIES if settings().is_later() => query.list(sampler.properties.iter().copied()),
        _ => query.unknown(name),
    }
}
