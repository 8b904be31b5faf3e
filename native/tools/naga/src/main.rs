//! Translates each WGSL file that is named to SPIR-V, MSL and HLSL, as wgpu would
//! for Vulkan, Metal and Direct3D 12, and writes the results beside it.

mod fxc;

use std::{env, error::Error, fs, path::Path, process::ExitCode};

use naga::back::{hlsl, msl, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::Module;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for path in env::args().skip(1) {
        if let Err(error) = translate(Path::new(&path)) {
            eprintln!("{path}: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}

fn translate(path: &Path) -> Result<()> {
    let source = fs::read_to_string(path)?;
    let (module, info) = parse(&source)?;
    fs::write(path.with_extension("spv"), to_spirv(&module, &info)?)?;
    fs::write(path.with_extension("metal"), to_msl(&module, &info)?)?;
    fs::write(path.with_extension("hlsl"), to_hlsl(&module, &info)?)?;
    let refused: Vec<&str> = fxc::refused_writes(&module, &info).into_iter().map(|span| &source.as_str()[span]).collect();
    if !refused.is_empty() {
        return Err(format!("FXC cannot write at a variable index in: {}", refused.join("; ")).into());
    }
    Ok(())
}

fn parse(source: &str) -> Result<(Module, ModuleInfo)> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
        .validate(&module)
        .map_err(|error| format!("{:?}", error.as_inner()))?;
    Ok((module, info))
}

fn bounds_checks(policy: BoundsCheckPolicy) -> BoundsCheckPolicies {
    BoundsCheckPolicies { index: policy, buffer: policy, ..Default::default() }
}

fn to_spirv(module: &Module, info: &ModuleInfo) -> Result<Vec<u8>> {
    let options = spv::Options { bounds_check_policies: bounds_checks(BoundsCheckPolicy::Restrict), ..Default::default() };
    Ok(spv::write_vec(module, info, &options, None)?.into_iter().flat_map(u32::to_le_bytes).collect())
}

fn to_msl(module: &Module, info: &ModuleInfo) -> Result<String> {
    let options = msl::Options {
        lang_version: (2, 4), // macOS 12
        bounds_check_policies: bounds_checks(BoundsCheckPolicy::ReadZeroSkipWrite),
        ..Default::default()
    };
    let (text, translated) = msl::write_string(module, info, &options, &Default::default())?;
    all_translated(translated.entry_point_names)?;
    Ok(text)
}

fn to_hlsl(module: &Module, info: &ModuleInfo) -> Result<String> {
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V5_1, ..Default::default() };
    let mut text = String::new();
    all_translated(hlsl::Writer::new(&mut text, &options).write(module, info)?.entry_point_names)?;
    Ok(text)
}

/// naga leaves out an entry point that it cannot translate, and says so only in this list.
fn all_translated<E: Error + 'static>(entry_points: Vec<std::result::Result<String, E>>) -> Result<()> {
    for entry_point in entry_points {
        entry_point?;
    }
    Ok(())
}
