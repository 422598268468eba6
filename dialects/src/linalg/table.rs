//! The structured ops. Each is a row: its definition, its indexing maps and its body.

use foldcheck_ir::TypeConstraint::{Any, MemRef, Tensor};
use foldcheck_ir::{
    AttrConstraint, Attribute, Context, EnumDef, EnumStorage, Module, Op, OpDef, PropertyDef,
    RegionDef, Trait, Type, TypeConstraint, ValueDef,
};

use super::body::{FUNCTIONS, Payload};
use super::maps::{self, Maps};
use super::{folds, syntax, verify};

pub(super) const ITERATOR_KINDS: EnumDef = EnumDef::cases(
    "linalg.iterator_type",
    EnumStorage::Bracketed,
    &[("parallel", 0), ("reduction", 1)],
);
pub(super) const CASTS: EnumDef = EnumDef::cases(
    "linalg.type_fn",
    EnumStorage::Bracketed,
    &[("cast_signed", 0), ("cast_unsigned", 1)],
);

const MAP_LIST: AttrConstraint = AttrConstraint::Array(&AttrConstraint::AffineMap);
pub(super) const NUMBERS: AttrConstraint = AttrConstraint::DenseArray(Type::I64);
const STEPS: AttrConstraint = AttrConstraint::Where("dense elements of i64", |context, attr| {
    let element = context.attr_type(attr).map(|ty| context.element_type(ty));
    element == Some(Type::I64) && context.as_elements(attr).is_some()
});

pub(super) const MAPS: PropertyDef = PropertyDef::required("indexing_maps", MAP_LIST);
pub(super) const ITERATORS: PropertyDef = PropertyDef::required(
    "iterator_types",
    AttrConstraint::Array(&AttrConstraint::Enum(&ITERATOR_KINDS)),
);
pub(super) const DOC: PropertyDef = PropertyDef::optional("doc", AttrConstraint::String);
pub(super) const LIBRARY_CALL: PropertyDef =
    PropertyDef::optional("library_call", AttrConstraint::String);
pub(super) const CAST: PropertyDef = PropertyDef::optional("cast", AttrConstraint::Enum(&CASTS))
    .default_value(|context, _| context.enum_attr(&CASTS, 0));
pub(super) const KIND: PropertyDef =
    PropertyDef::required("kind", AttrConstraint::Enum(&FUNCTIONS));
pub(super) const STRIDES: PropertyDef = PropertyDef::optional("strides", STEPS);
pub(super) const DILATIONS: PropertyDef = PropertyDef::optional("dilations", STEPS);
pub(super) const DIMENSIONS: PropertyDef = PropertyDef::required("dimensions", NUMBERS);
pub(super) const PERMUTATION: PropertyDef = PropertyDef::required("permutation", NUMBERS);

pub(super) const TENSOR_OR_BUFFER: TypeConstraint =
    TypeConstraint::Where("a ranked tensor or memref", is_tensor_or_buffer);
pub(super) const RESULTS: ValueDef = ValueDef::variadic("results", Tensor(&Any));

/// Whether an op loops over the elements of an operand of this type. Any other is one element.
pub(super) fn is_tensor_or_buffer(context: &Context, ty: Type) -> bool {
    let is_container = Tensor(&Any).accepts(context, ty) || MemRef(&Any).accepts(context, ty);
    is_container && context.shape(ty).is_some()
}

/// A structured op.
pub(super) struct Row {
    pub def: OpDef,
    pub maps: Maps,
    /// Absent where the op's own region says what it computes.
    pub payload: Option<Payload>,
}

impl Row {
    pub fn named(name: &str) -> &'static Row {
        let row = ROWS.iter().find(|row| row.def.name == name);
        row.expect("a structured op")
    }

    pub fn of(module: &Module, op: Op) -> &'static Row {
        Row::named(module.op_name(op))
    }

    /// How many of an op's operands are inputs. The rest are outputs.
    pub fn input_count(&self, module: &Module, op: Op) -> usize {
        let count = module.operands(op).len();
        match self.maps {
            Maps::Reduced => count / 2,
            _ if self.def.has_operand_segments() => module.operand_group(op, 0).len(),
            _ => count - 1,
        }
    }

    const fn with(mut self, property: PropertyDef) -> Row {
        self.def = self.def.property(property);
        self
    }
}

const fn structured(name: &'static str) -> OpDef {
    OpDef::new(name)
        .result(RESULTS)
        .regions(const { &[RegionDef::single_block("body")] })
        .upgrade(|context, _, attributes| {
            attributes.retain(|entry| context.ident_str(entry.name) != MEMOIZED_MAPS)
        })
        .traits(&[Trait::RecursiveMemoryEffects])
        .effects_by(folds::effects)
        .result_size(folds::result_size)
        .verify(verify::operands)
        .verify_regions(verify::region)
}

/// The tool caches a named op's maps in this attribute, and prints it in generic form.
const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

const fn segmented(name: &'static str) -> OpDef {
    structured(name)
        .operand(ValueDef::variadic("inputs", Any))
        .operand(ValueDef::variadic("outputs", TENSOR_OR_BUFFER))
}

const fn named(name: &'static str, maps: Maps, payload: Payload) -> Row {
    Row {
        def: segmented(name).syntax(syntax::NAMED),
        maps,
        payload: Some(payload),
    }
}

const fn elementwise(name: &'static str, function: &'static str) -> Row {
    named(name, Maps::Identity, Payload::Function(function))
}

const fn product(name: &'static str, indices: &'static str) -> Row {
    named(name, Maps::Einsum(indices), Payload::MultiplyAdd)
}

const fn quantized(name: &'static str, indices: &'static str) -> Row {
    named(name, Maps::Einsum(indices), Payload::Quantized)
}

const fn windowed(row: Row) -> Row {
    row.with(STRIDES).with(DILATIONS)
}

const fn convolution(name: &'static str, indices: &'static str) -> Row {
    windowed(product(name, indices))
}

const fn pooling(name: &'static str, indices: &'static str, function: &'static str) -> Row {
    windowed(named(name, Maps::Einsum(indices), Payload::Pool(function)))
}

const fn contraction(name: &'static str, maps: PropertyDef) -> Row {
    let row = named(name, Maps::Given, Payload::MultiplyAdd);
    row.with(maps).with(CAST)
}

/// The row of a contraction whose maps may be left out.
macro_rules! matmul {
    ($name:literal, $indices:literal) => {
        contraction(
            $name,
            MAPS.default_value(|context, _| default_maps(context, $indices)),
        )
    };
}

fn default_maps(context: &Context, indices: &str) -> Attribute {
    maps::to_attribute(context, maps::einsum(indices, &[], &[]))
}

const fn moving(def: OpDef, maps: Maps) -> Row {
    Row {
        def: def
            .operand(ValueDef::single("input", TENSOR_OR_BUFFER))
            .operand(ValueDef::single("init", TENSOR_OR_BUFFER))
            .syntax(syntax::SHORT),
        maps,
        payload: Some(Payload::Move),
    }
}

const fn with_region(def: OpDef, maps: Maps) -> Row {
    Row {
        def,
        maps,
        payload: None,
    }
}

/// `linalg.generic`: any maps, iterators and body.
pub const GENERIC: OpDef = segmented("linalg.generic")
    .properties(&[MAPS, ITERATORS, DOC, LIBRARY_CALL])
    .syntax(syntax::GENERIC);
pub(super) const MAP: OpDef = structured("linalg.map")
    .operand(ValueDef::variadic("inputs", TENSOR_OR_BUFFER))
    .operand(ValueDef::single("init", TENSOR_OR_BUFFER))
    .result_name(|_, _, _| Some("mapped".into()))
    .syntax(syntax::SHORT);
const REDUCE: OpDef = structured("linalg.reduce")
    .operand(ValueDef::variadic("operands", TENSOR_OR_BUFFER))
    .property(DIMENSIONS)
    .result_name(|module, op, _| (module.results(op).len() == 1).then(|| "reduced".into()))
    .syntax(syntax::SHORT);
const TRANSPOSE: OpDef = structured("linalg.transpose")
    .property(PERMUTATION)
    .folds(folds::TRANSPOSE_FOLDS)
    .result_name(|_, _, _| Some("transposed".into()));
const BROADCAST: OpDef = structured("linalg.broadcast")
    .property(DIMENSIONS)
    .result_name(|_, _, _| Some("broadcasted".into()));

/// See [`maps::einsum`] for the notation of indices.
#[rustfmt::skip]
pub(super) static ROWS: &[Row] = &[
    with_region(GENERIC, Maps::Given),
    with_region(MAP, Maps::Identity),
    with_region(REDUCE, Maps::Reduced),
    moving(TRANSPOSE, Maps::Transposed),
    moving(BROADCAST, Maps::Broadcast),
    named("linalg.fill", Maps::Identity, Payload::Cast),
    named("linalg.copy", Maps::Identity, Payload::Cast).with(CAST),

    named("linalg.elementwise", Maps::Given, Payload::FunctionOfKind).with(KIND).with(MAPS),
    elementwise("linalg.abs", "abs"),
    elementwise("linalg.add", "add"),
    elementwise("linalg.ceil", "ceil"),
    elementwise("linalg.div", "div"),
    elementwise("linalg.div_unsigned", "div_unsigned"),
    elementwise("linalg.erf", "erf"),
    elementwise("linalg.exp", "exp"),
    elementwise("linalg.floor", "floor"),
    elementwise("linalg.log", "log"),
    elementwise("linalg.max", "max_signed"),
    elementwise("linalg.min", "min_signed"),
    elementwise("linalg.mul", "mul"),
    elementwise("linalg.negf", "negf"),
    elementwise("linalg.powf", "powf"),
    elementwise("linalg.reciprocal", "reciprocal"),
    elementwise("linalg.round", "round"),
    elementwise("linalg.rsqrt", "rsqrt"),
    elementwise("linalg.select", "select"),
    elementwise("linalg.sqrt", "sqrt"),
    elementwise("linalg.square", "square"),
    elementwise("linalg.sub", "sub"),
    elementwise("linalg.tanh", "tanh"),

    contraction("linalg.contract", MAPS),
    matmul!("linalg.matmul", "mk,kn,mn"),
    matmul!("linalg.batch_matmul", "bmk,bkn,bmn"),
    matmul!("linalg.batch_reduce_matmul", "bmnk:bmk,bkn,mn"),
    product("linalg.dot", "k,k,"),
    product("linalg.matvec", "mk,k,m"),
    product("linalg.vecmat", "k,kn,n"),
    product("linalg.batch_matvec", "bmk,bk,bm"),
    product("linalg.batch_vecmat", "bk,bkn,bn"),
    product("linalg.mmt4d", "mkil,nkjl,mnij"),
    product("linalg.batch_mmt4d", "bmkil,bnkjl,bmnij"),
    quantized("linalg.quantized_matmul", "mk,kn,,,mn"),
    quantized("linalg.quantized_batch_matmul", "bmk,bkn,,,bmn"),
    // Release 19 has these, where 22 gives maps to `matmul` and `batch_matmul`.
    product("linalg.matmul_transpose_a", "km,kn,mn").with(CAST),
    product("linalg.matmul_transpose_b", "mk,nk,mn").with(CAST),
    product("linalg.batch_matmul_transpose_a", "bkm,bkn,bmn"),
    product("linalg.batch_matmul_transpose_b", "bmk,bnk,bmn"),

    product("linalg.conv_1d", "W,x,w"),
    product("linalg.conv_2d", "HW,yx,hw"),
    product("linalg.conv_3d", "DHW,zyx,dhw"),
    convolution("linalg.conv_1d_ncw_fcw", "ncW,fcx,nfw"),
    convolution("linalg.conv_1d_nwc_wcf", "nWc,xcf,nwf"),
    convolution("linalg.conv_2d_nchw_fchw", "ncHW,fcyx,nfhw"),
    convolution("linalg.conv_2d_ngchw_fgchw", "ngcHW,fgcyx,ngfhw"),
    convolution("linalg.conv_2d_ngchw_gfchw", "ngcHW,gfcyx,ngfhw"),
    convolution("linalg.conv_2d_nhwc_fhwc", "nHWc,fyxc,nhwf"),
    convolution("linalg.conv_2d_nhwc_hwcf", "nHWc,yxcf,nhwf"),
    convolution("linalg.conv_2d_nhwgc_gfhwc", "nHWgc,gfyxc,nhwgf"),
    convolution("linalg.conv_3d_ncdhw_fcdhw", "ncDHW,fczyx,nfdhw"),
    convolution("linalg.conv_3d_ndhwc_dhwcf", "nDHWc,zyxcf,ndhwf"),
    convolution("linalg.depthwise_conv_1d_ncw_cw", "ncW,cx,ncw"),
    convolution("linalg.depthwise_conv_1d_nwc_wc", "nWc,xc,nwc"),
    convolution("linalg.depthwise_conv_1d_nwc_wcm", "nWc,xcm,nwcm"),
    convolution("linalg.depthwise_conv_2d_nchw_chw", "ncHW,cyx,nchw"),
    convolution("linalg.depthwise_conv_2d_nhwc_hwc", "nHWc,yxc,nhwc"),
    convolution("linalg.depthwise_conv_2d_nhwc_hwcm", "nHWc,yxcm,nhwcm"),
    convolution("linalg.depthwise_conv_3d_ncdhw_cdhw", "ncDHW,czyx,ncdhw"),
    convolution("linalg.depthwise_conv_3d_ndhwc_dhwc", "nDHWc,zyxc,ndhwc"),
    convolution("linalg.depthwise_conv_3d_ndhwc_dhwcm", "nDHWc,zyxcm,ndhwcm"),
    windowed(quantized("linalg.conv_2d_nchw_fchw_q", "ncHW,fcyx,,,nfhw")),
    windowed(quantized("linalg.conv_2d_ngchw_gfchw_q", "ngcHW,gfcyx,,,ngfhw")),
    windowed(quantized("linalg.conv_2d_nhwc_fhwc_q", "nHWc,fyxc,,,nhwf")),
    windowed(quantized("linalg.conv_2d_nhwc_hwcf_q", "nHWc,yxcf,,,nhwf")),
    windowed(quantized("linalg.conv_2d_nhwgc_gfhwc_q", "nHWgc,gfyxc,,,nhwgf")),
    windowed(quantized("linalg.conv_3d_ndhwc_dhwcf_q", "nDHWc,zyxcf,,,ndhwf")),
    windowed(quantized("linalg.depthwise_conv_2d_nhwc_hwc_q", "nHWc,yxc,,,nhwc")),
    windowed(quantized("linalg.depthwise_conv_2d_nhwc_hwcm_q", "nHWc,yxcm,,,nhwcm")),

    pooling("linalg.pooling_ncw_max", "ncW,x,ncw", "max_signed"),
    pooling("linalg.pooling_ncw_sum", "ncW,x,ncw", "add"),
    pooling("linalg.pooling_nwc_max", "nWc,x,nwc", "max_signed"),
    pooling("linalg.pooling_nwc_max_unsigned", "nWc,x,nwc", "max_unsigned"),
    pooling("linalg.pooling_nwc_min", "nWc,x,nwc", "min_signed"),
    pooling("linalg.pooling_nwc_min_unsigned", "nWc,x,nwc", "min_unsigned"),
    pooling("linalg.pooling_nwc_sum", "nWc,x,nwc", "add"),
    pooling("linalg.pooling_nchw_max", "ncHW,yx,nchw", "max_signed"),
    pooling("linalg.pooling_nchw_sum", "ncHW,yx,nchw", "add"),
    pooling("linalg.pooling_nhwc_max", "nHWc,yx,nhwc", "max_signed"),
    pooling("linalg.pooling_nhwc_max_unsigned", "nHWc,yx,nhwc", "max_unsigned"),
    pooling("linalg.pooling_nhwc_min", "nHWc,yx,nhwc", "min_signed"),
    pooling("linalg.pooling_nhwc_min_unsigned", "nHWc,yx,nhwc", "min_unsigned"),
    pooling("linalg.pooling_nhwc_sum", "nHWc,yx,nhwc", "add"),
    pooling("linalg.pooling_ndhwc_max", "nDHWc,zyx,ndhwc", "max_signed"),
    pooling("linalg.pooling_ndhwc_min", "nDHWc,zyx,ndhwc", "min_signed"),
    pooling("linalg.pooling_ndhwc_sum", "nDHWc,zyx,ndhwc", "add"),
];
