"""Builds the driver for the wheel.

PyOpenCL's wheels carry a loader that also reads the .icd files in its own folder, pyopencl/.libs. The library goes
there, and wheel.icd names it relative to that loader, so nothing depends on where the environment is.
"""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilderConfig


class BuildDriver(BuildHookInterface[WheelBuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("cargo") is None:
            raise SystemExit("Building ferrocl needs Rust, but there is no `cargo` on PATH.")
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=self.root, check=True)
        built = Path(self.root, os.environ.get("CARGO_TARGET_DIR", "target"), "release")
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["shared_scripts"] = {str(built / "ferrocl"): "ferrocl"}
        build_data["force_include"] = {
            str(built / "libferrocl.so"): "pyopencl/.libs/libferrocl.so",
            str(Path(self.root, "packaging/wheel.icd")): "pyopencl/.libs/ferrocl.icd",
        }
