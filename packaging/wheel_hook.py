"""Puts the driver and the command in the wheel.

PyOpenCL's Linux wheels carry a loader that also reads the .icd files in its own folder, pyopencl/.libs. The library
goes there, and wheel.icd names it relative to that loader, so nothing depends on where the environment is. The loader
for Windows reads no folder, so there the library goes beside the command, for `ferrocl register` to find.

Under pip this builds both for the machine at hand. wheel.sh instead names a finished build, and the platform that it
is for, in FERROCL_WHEEL_FILES and FERROCL_WHEEL_PLATFORM.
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
        built = Path(os.environ.get("FERROCL_WHEEL_FILES") or self.build())
        platform = os.environ.get("FERROCL_WHEEL_PLATFORM") or sysconfig.get_platform()
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + platform.replace("-", "_").replace(".", "_")
        if platform.startswith("win"):
            build_data["shared_scripts"] = {str(built / name): name for name in ("ferrocl.exe", "ferrocl.dll")}
        else:
            build_data["shared_scripts"] = {str(built / "ferrocl"): "ferrocl"}
            build_data["force_include"] = {
                str(built / "libferrocl.so"): "pyopencl/.libs/libferrocl.so",
                str(Path(self.root, "packaging/wheel.icd")): "pyopencl/.libs/ferrocl.icd",
            }

    def build(self) -> Path:
        if shutil.which("cargo") is None:
            raise SystemExit("Building ferrocl needs Rust, but there is no `cargo` on PATH.")
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=self.root, check=True)
        return Path(self.root, os.environ.get("CARGO_TARGET_DIR", "target"), "release")
