"""Uses ck_tile from a project outside the checkout. Needs nvcc, Debian's HIP, git and dpkg."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = Path(tempfile.mkdtemp(prefix="ck_tile_package_"))
PACKAGE = WORK / "moved prefix"
ROCM = WORK / "rocm"
NO_BOOST = "-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON"
CUDA = ["-DLANGUAGE=CUDA", NO_BOOST]
CLANG = [f"-DCMAKE_CXX_COMPILER={ROCM}/llvm/bin/clang++", NO_BOOST]
HIPCC = ["-DCMAKE_CXX_COMPILER=hipcc", NO_BOOST]
HIP = [
    "-DLANGUAGE=HIP",
    f"-DCMAKE_HIP_COMPILER={ROCM}/llvm/bin/clang++",
    f"-DCMAKE_HIP_COMPILER_ROCM_ROOT={ROCM}",
    f"-DCMAKE_HIP_FLAGS=--rocm-path={ROCM}",
    NO_BOOST,
]


class CommandError(AssertionError):
    pass


def run(*command: str | Path, cwd: Path = WORK) -> str:
    """Runs with a mock NVIDIA GPU, which must not sway a consumer."""
    env = {key: value for key, value in os.environ.items() if key not in ("CXX", "CUDAARCHS")}
    env["PATH"] = f"{WORK}:{env['PATH']}"
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise CommandError(f"{command}\n{result.stdout}\n{' '.join(result.stderr.split())}")
    return result.stdout


def contents(root: Path) -> dict[Path, bytes]:
    return {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def setUpModule() -> None:
    """Packages a copy of the working tree with no compiler, then removes all that it came from."""
    unittest.addModuleCleanup(shutil.rmtree, WORK)
    (WORK / "nvidia-smi").write_text("#!/bin/sh\necho 9.0\n")
    (WORK / "nvidia-smi").chmod(0o755)
    run(ROOT / "script/rocm-prefix", ROCM)
    shutil.copytree(ROOT / "test/package/consumer", WORK / "consumer")

    git: list[str | Path] = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    run(*git, "init", "--bare", "--initial-branch=main", "repository.git")
    git += ["--git-dir", WORK / "repository.git", "--work-tree", ROOT]
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--no-gpg-sign", "--message=Snapshot", cwd=ROOT)
    run("git", "clone", "repository.git", "source")

    headers_only = ["-DCK_TILE_BUILD_PROGRAMS=OFF", "-DCMAKE_CXX_COMPILER=absent", NO_BOOST]
    run("cmake", "-S", "source", "-B", "source/build", *headers_only)
    run("cmake", "--install", "source/build", "--prefix", WORK / "prefix")
    run("cpack", "--config", "source/build/CPackConfig.cmake")
    shutil.rmtree(WORK / "source")
    (WORK / "prefix").rename(PACKAGE)


class Consumer(unittest.TestCase):
    def configure(self, *args: str, prefix: Path = PACKAGE) -> str:
        """Returns the command that compiles the consumer's main.cpp."""
        self.build = Path(tempfile.mkdtemp(dir=WORK))
        options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *args]
        run("cmake", "-S", "consumer", "-B", self.build, *options)
        entries = json.loads((self.build / "compile_commands.json").read_text())
        commands = {Path(entry["file"]).name: str(entry["command"]) for entry in entries}
        self.assertEqual(commands.keys(), {"main.cpp", "doubled.cpp"})
        self.assertIn("Total Tests: 0", run("ctest", "-N", cwd=self.build))
        return commands["main.cpp"]

    def assert_runs(self, expected: str) -> None:
        """A GPU program reports a missing GPU with status 77."""
        run("cmake", "--build", self.build, "--parallel", "2")
        result = subprocess.run(
            self.build / "consumer", capture_output=True, text=True, check=False
        )
        self.assertEqual(result.stdout.strip(), expected)
        self.assertIn(result.returncode, [0] if expected.startswith("cpu") else [0, 77])

    def test_moved_package(self) -> None:
        # HIP's own headers may be in the same prefix, so the stand-ins for them go elsewhere.
        moved = {"hip": "ck_tile/stand_in", "compat": "ck_tile"}
        headers = {
            moved.get(path.parts[0], "") / path: text
            for path, text in contents(ROOT / "include").items()
        }
        self.assertEqual(contents(PACKAGE / "include"), headers)
        command = self.configure()
        self.assertIn(f'-I"{PACKAGE}/include"', command)
        self.assertIn(f'-I"{PACKAGE}/include/ck_tile/stand_in"', command)
        self.assertIn(f'-I"{PACKAGE}/include/ck_tile/compat"', command)
        self.assert_runs("cpu, 64 lanes")

    def test_tarball(self) -> None:
        run("tar", "xf", "ck_tile-0.1.0.tar.gz")
        self.assertEqual(contents(WORK / "ck_tile-0.1.0"), contents(PACKAGE))
        self.configure(prefix=WORK / "ck_tile-0.1.0")
        self.assert_runs("cpu, 64 lanes")

    def test_deb(self) -> None:
        run("dpkg-deb", "--extract", "ck-tile-dev_0.1.0_all.deb", "deb")
        self.assertEqual(contents(WORK / "deb/usr"), contents(PACKAGE))
        self.configure(prefix=WORK / "deb/usr")
        self.assert_runs("cpu, 64 lanes")

    def test_git_url(self) -> None:
        self.assertIn("ck_tile-src", self.configure(f"-DGIT_URL=file://{WORK}/repository.git"))
        self.assert_runs("cpu, 64 lanes")

    def test_subdirectory_installs_nothing(self) -> None:
        self.assertIn(f"{ROOT}/include", self.configure(f"-DCHECKOUT={ROOT}"))
        self.assert_runs("cpu, 64 lanes")
        self.assertNotIn("Installing", run("cmake", "--install", self.build, "--prefix", "unused"))

    def test_cuda_language_keeps_its_architectures(self) -> None:
        command = self.configure(*CUDA, "-DCMAKE_CUDA_ARCHITECTURES=86-real")
        self.assertNotRegex(command, "compute_(?!86)")
        self.assert_runs("cuda, 32 lanes")

    def test_hopper_gets_wgmma_and_tma(self) -> None:
        for chips in ("90", "80-real;90-real", "all-major"):
            with self.subTest(chips):
                command = self.configure(*CUDA, f"-DCMAKE_CUDA_ARCHITECTURES={chips}")
                self.assertIn("arch=compute_90a,code=sm_90a", command)
        self.assertNotIn("stand_in", self.configure(*CUDA, "-DCMAKE_CUDA_ARCHITECTURES=90"))
        self.assert_runs("cuda, 32 lanes")

    def test_nvcc_refuses_an_unmarked_functor_from_a_system_directory(self) -> None:
        source = ROOT / "test/package/unmarked_functor.cu"
        with self.assertRaisesRegex(CommandError, "calling a constexpr __host__ function"):
            run("nvcc", "-std=c++20", "-arch=sm_80", "-ptx", "-isystem", ROOT / "include", source)

    def test_files_for_different_targets_are_refused(self) -> None:
        include = '#include "ck_tile/core/numeric/float8.hpp"\n'
        (WORK / "first.cpp").write_text(include + "int main() {}")
        (WORK / "second.cpp").write_text(include)
        flags = ["-std=c++20", f"-I{ROOT}/include"]
        run("g++", *flags, "-c", "second.cpp")
        for command, target in [
            (["g++", "-DCK_TILE_WARP_SIZE=32"], "emulated AMD chip 1100 with 32"),
            (["nvcc", "-arch=sm_80", "-x", "cu"], "CUDA with 32"),
        ]:
            run(*command, *flags, "-c", "first.cpp")
            run(command[0], "first.o", "second.o", "-o", "mixed")
            with self.subTest(target), self.assertRaisesRegex(CommandError, target):
                run(WORK / "mixed")

    def test_gpu_targets_replaces_the_default_of_nvcc(self) -> None:
        command = self.configure(*CUDA, "-DGPU_TARGETS=sm_80", f"-DCHECKOUT={ROOT}")
        self.assertIn("code=sm_80", command)
        self.assertNotRegex(command, "compute_(?!80)")

    def test_hip_language_keeps_its_architectures(self) -> None:
        command = self.configure(*HIP, "-DCMAKE_HIP_ARCHITECTURES=gfx1100")
        self.assertNotRegex(command, "gfx(?!1100)")
        self.assert_runs("hip, 32 lanes")

    def test_host_pass_is_told_what_all_chips_share(self) -> None:
        for route in (HIP, CLANG):
            for chips, expected in [
                ("gfx1200;gfx1201", ["WARP_SIZE=32", "TARGET_GFX=1200"]),
                ("gfx1100;gfx1201", ["WARP_SIZE=32"]),
                ("gfx942", []),
            ]:
                with self.subTest(route=route[0], chips=chips):
                    command = self.configure(*route, f"-DCMAKE_HIP_ARCHITECTURES={chips}")
                    self.assertEqual(re.findall(r"-DCK_TILE_(\S+)", command), expected)

    def test_rocm_wins_over_the_system_and_ck_tile_over_rocm(self) -> None:
        """This ROCm has a CK Tile, and ck_tile is in one of the compiler's own directories."""
        rocm = WORK / "rocm-with-ck"
        run(ROOT / "script/rocm-prefix", rocm)
        (rocm / "include/ck_tile").mkdir()
        (rocm / "include/ck_tile/core.hpp").write_text("#error the wrong ck_tile\n")
        shutil.copytree(PACKAGE, WORK / "system")
        for route, language in [(CLANG, "CXX"), (HIP, "HIP")]:
            with self.subTest(language):
                command = self.configure(
                    *(arg.replace(str(ROCM), str(rocm)) for arg in route),
                    f"-DCMAKE_{language}_FLAGS=--rocm-path={rocm} -idirafter {WORK}/system/include",
                    "-DCMAKE_HIP_ARCHITECTURES=gfx942",
                    prefix=WORK / "system",
                )
                arguments = shlex.split(command)
                compiler = arguments[: arguments.index("-o")]
                only_lists = ["-xhip", "--cuda-host-only", "-M", "-w", arguments[-1]]
                headers = run(*compiler, *only_lists)
                self.assertIn(f"{rocm}/include/hip/hip_runtime.h", headers)
                self.assertNotIn("/usr/include/hip/", headers)

    def test_hipcc(self) -> None:
        self.configure(*HIPCC, "-DGPU_TARGETS=gfx90a")
        self.assert_runs("hip, 64 lanes")

    def test_clang_of_rocm_means_hip(self) -> None:
        command = self.configure(*CLANG, "-DCMAKE_HIP_ARCHITECTURES=gfx1100")
        self.assertIn(f"-xhip --rocm-path={ROCM} --offload-arch=gfx1100 -DCK_TILE_WARP", command)

    def test_mistakes_are_named(self) -> None:
        for args, message in [
            ([NO_BOOST], "NOT FOUND.*needs Boost.Context"),
            ([*HIPCC, "-DCK_TILE_BACKEND=cpu"], "ordinary C.. compiler, not hipcc"),
            (["-DCK_TILE_BACKEND=cuda"], "needs the CUDA language"),
            (["-DGPU_TARGETS=gfx90a"], "cannot compile HIP for 'gfx90a'"),
            (["-DLANGUAGE=NONE", f"-DCHECKOUT={ROOT}"], "needs the CXX, CUDA or HIP language"),
        ]:
            with self.subTest(args), self.assertRaisesRegex(CommandError, message):
                self.configure(*args)


if __name__ == "__main__":
    unittest.main()
