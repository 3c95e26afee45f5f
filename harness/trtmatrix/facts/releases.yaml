# What each release holds and needs. `releases.py` is the schema.
# A source is a URL, OWNER/REPO[@REF]:PATH on GitHub, or package:NAME==VERSION on PyPI.

# Stock contents. `image` is the vendor image with those contents; JetPack 7 has none.
jetpack:
  - {version: '4.6', l4t: [32.6.1], ubuntu: '18.04', python: '3.6', cuda: '10.2', cudnn: 8.2.1.32, tensorrt: 8.0.1, families: [nano_tx1, tx2, xavier],
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@dunfell-l4t-r32.6.1:recipes-devtools']}
  - {version: 4.6.1, l4t: [32.7.1], ubuntu: '18.04', python: '3.6', cuda: '10.2', cudnn: 8.2.1.32, tensorrt: 8.2.1, families: [nano_tx1, tx2, xavier], image: 'nvcr.io/nvidia/l4t-base:r32.7.1',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@c860fea260:recipes-devtools']}
  - {version: 4.6.2, l4t: [32.7.2], ubuntu: '18.04', python: '3.6', cuda: '10.2', cudnn: 8.2.1.32, tensorrt: 8.2.1, families: [nano_tx1, tx2, xavier], image: 'nvcr.io/nvidia/l4t-base:r32.7.1',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@fd63b94bea:recipes-devtools']}
  - {version: 4.6.3, l4t: [32.7.3], ubuntu: '18.04', python: '3.6', cuda: '10.2', cudnn: 8.2.1.32, tensorrt: 8.2.1, families: [nano_tx1, tx2, xavier], image: 'nvcr.io/nvidia/l4t-base:r32.7.1',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@4df5e6a20f:recipes-devtools']}
  - {version: 4.6.4, l4t: [32.7.4], ubuntu: '18.04', python: '3.6', cuda: '10.2', cudnn: 8.2.1.32, tensorrt: 8.2.1, families: [nano_tx1, tx2, xavier], image: 'nvcr.io/nvidia/l4t-base:r32.7.1',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@2664e09a65:recipes-devtools']}
  - {version: 4.6.5, l4t: [32.7.5], ubuntu: '18.04', python: '3.6', cuda: '10.2', cudnn: 8.2.1.32, tensorrt: 8.2.1, families: [nano_tx1, tx2, xavier], image: 'nvcr.io/nvidia/l4t-base:r32.7.1',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@d1a3f43d46:recipes-devtools']}
  - {version: 4.6.6, l4t: [32.7.6], ubuntu: '18.04', python: '3.6', cuda: '10.2', cudnn: 8.2.1.32, tensorrt: 8.2.1, families: [nano_tx1, tx2, xavier], image: 'nvcr.io/nvidia/l4t-base:r32.7.1',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@8c6d8554bb:recipes-devtools']}
  - {version: 5.0.2, l4t: [35.1.0], ubuntu: '20.04', python: '3.8', cuda: '11.4', cudnn: 8.4.1.50, tensorrt: 8.4.1, families: [xavier, orin], image: 'nvcr.io/nvidia/l4t-jetpack:r35.1.0',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@57e20546a7:recipes-devtools', 'dusty-nv/jetson-containers@legacy:scripts/docker_base.sh']}
  - {version: '5.1', l4t: [35.2.1], ubuntu: '20.04', python: '3.8', cuda: '11.4', cudnn: 8.6.0.166, tensorrt: 8.5.2, families: [xavier, orin], image: 'nvcr.io/nvidia/l4t-jetpack:r35.2.1',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@dd9f358eb7:recipes-devtools', 'dusty-nv/jetson-containers@legacy:scripts/docker_base.sh']}
  - {version: 5.1.1, l4t: [35.3.1], ubuntu: '20.04', python: '3.8', cuda: '11.4', cudnn: 8.6.0.166, tensorrt: 8.5.2, families: [xavier, orin], image: 'nvcr.io/nvidia/l4t-jetpack:r35.3.1',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@0f0adceb26:recipes-devtools', 'dusty-nv/jetson-containers@legacy:scripts/docker_base.sh']}
  - {version: 5.1.2, l4t: [35.4.1], ubuntu: '20.04', python: '3.8', cuda: '11.4', cudnn: 8.6.0.166, tensorrt: 8.5.2, families: [xavier, orin], image: 'nvcr.io/nvidia/l4t-jetpack:r35.4.1',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@6e7342ae99:recipes-devtools', 'ultralytics/ultralytics:docker/Dockerfile-jetson-jetpack5']}
  - {version: 5.1.3, l4t: [35.5.0], ubuntu: '20.04', python: '3.8', cuda: '11.4', cudnn: 8.6.0.166, tensorrt: 8.5.2, families: [xavier, orin], image: 'nvcr.io/nvidia/l4t-jetpack:r35.4.1',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@a924cded01:recipes-devtools']}
  - {version: 5.1.4, l4t: [35.6.0], ubuntu: '20.04', python: '3.8', cuda: '11.4', cudnn: 8.6.0.166, tensorrt: 8.5.2, families: [xavier, orin], image: 'nvcr.io/nvidia/l4t-jetpack:r35.4.1',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@64af196b02:recipes-devtools']}
  - {version: 5.1.5, l4t: [35.6.1, 35.6.2, 35.6.3], ubuntu: '20.04', python: '3.8', cuda: '11.4', cudnn: 8.6.0.166, tensorrt: 8.5.2, families: [xavier, orin], image: 'nvcr.io/nvidia/l4t-jetpack:r35.4.1',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@c9ff75983f:recipes-devtools']}
  - {version: 5.1.6, l4t: [35.6.4], ubuntu: '20.04', python: '3.8', cuda: '11.4', cudnn: 8.6.0.166, tensorrt: 8.5.2, families: [xavier, orin], image: 'nvcr.io/nvidia/l4t-jetpack:r35.4.1',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@47519b99e3:recipes-devtools']}
  - {version: '6.0', l4t: [36.3.0], ubuntu: '22.04', python: '3.10', cuda: '12.2', cudnn: 8.9.4.25, tensorrt: 8.6.2.3, families: [orin], image: 'nvcr.io/nvidia/l4t-jetpack:r36.3.0',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@8922a7e89f:recipes-devtools', 'roboflow/inference:docker/dockerfiles/Dockerfile.onnx.jetson.6.0.0']}
  - {version: '6.1', l4t: [36.4.0, 36.4.2], ubuntu: '22.04', python: '3.10', cuda: '12.6', cudnn: 9.3.0.75, tensorrt: 10.3.0.30, families: [orin], image: 'nvcr.io/nvidia/l4t-jetpack:r36.4.0',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@debdb1fd08:recipes-devtools', 'ultralytics/ultralytics:docker/Dockerfile-jetson-jetpack6']}
  - {version: '6.2', l4t: [36.4.3], ubuntu: '22.04', python: '3.10', cuda: '12.6', cudnn: 9.3.0.75, tensorrt: 10.3.0.30, families: [orin], image: 'nvcr.io/nvidia/l4t-jetpack:r36.4.0',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@fc0328c026:recipes-devtools', 'roboflow/inference:docker/dockerfiles/Dockerfile.onnx.jetson.6.2.0']}
  - {version: 6.2.1, l4t: [36.4.4, 36.4.7], ubuntu: '22.04', python: '3.10', cuda: '12.6', cudnn: 9.3.0.75, tensorrt: 10.3.0.30, families: [orin], image: 'nvcr.io/nvidia/l4t-jetpack:r36.4.0',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@7106db9484:recipes-devtools', 'roboflow/inference:docker/dockerfiles/Dockerfile.onnx.jetson.6.2.0']}
  - {version: 6.2.2, l4t: [36.5.0], ubuntu: '22.04', python: '3.10', cuda: '12.6', cudnn: 9.3.0.75, tensorrt: 10.3.0.30, families: [orin], image: 'nvcr.io/nvidia/l4t-jetpack:r36.4.0',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@349f41caf3:recipes-devtools', 'roboflow/inference:docker/dockerfiles/Dockerfile.onnx.jetson.6.2.0']}
  - {version: '7.0', l4t: [38.2.0, 38.2.1, 38.2.2], ubuntu: '24.04', python: '3.12', cuda: '13.0', cudnn: 9.12.0.46, tensorrt: 10.13.3.9, earlier_tensorrt: 10.13.2.6, families: [thor],
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@83b763865a:recipes-devtools', 'OE4T/meta-tegra@d2f5eabd75:recipes-devtools']}
  - {version: '7.1', l4t: [38.4.0], ubuntu: '24.04', python: '3.12', cuda: '13.0', cudnn: 9.12.0.46, tensorrt: 10.13.3.9, families: [thor],
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@90aacd4419:recipes-devtools']}
  - {version: '7.2', l4t: [39.2.0], ubuntu: '24.04', python: '3.12', cuda: '13.2', cudnn: 9.20.0.46, tensorrt: 10.16.2.10, families: [orin, thor],
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@master:recipes-devtools']}

# Previews, releases from before TensorRT 8, and those of which little is published. An empty value was not seen.
other_jetpacks:
  - {version: '4.4', l4t: [32.4.3], ubuntu: '18.04', python: '3.6', cuda: '10.2', cudnn: '8.0', tensorrt: 7.1.3, families: [nano_tx1, tx2, xavier], verified: false,
     sources: ['dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'https://github.com/NVIDIA/TensorRT/issues/2328']}
  - {version: 4.4.1, l4t: [32.4.4], ubuntu: '18.04', python: '3.6', cuda: '10.2', cudnn: '8.0', tensorrt: 7.1.3, families: [nano_tx1, tx2, xavier], verified: false,
     sources: ['dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'https://gist.github.com/Tiryoh/2b5dc1f86ab6bc3e6922e97a4c1ac2f2']}
  - {version: '4.5', l4t: [32.5.0], ubuntu: '18.04', python: '3.6', cuda: '10.2', cudnn: '8.0', tensorrt: 7.1.3, families: [nano_tx1, tx2, xavier], verified: false,
     sources: ['dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'https://gist.github.com/Tiryoh/2b5dc1f86ab6bc3e6922e97a4c1ac2f2']}
  - {version: 4.5.1, l4t: [32.5.1, 32.5.2], ubuntu: '18.04', python: '3.6', cuda: '10.2', cudnn: '8.0', tensorrt: 7.1.3, families: [nano_tx1, tx2, xavier], verified: false,
     sources: ['dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'https://gist.github.com/Tiryoh/2b5dc1f86ab6bc3e6922e97a4c1ac2f2']}
  - {version: 5.0.1 DP, l4t: [34.1.1], ubuntu: '20.04', python: '3.8', cuda: '11.4', cudnn: 8.3.2.49, tensorrt: 8.4.0, families: [xavier, orin], image: 'nvcr.io/nvidia/l4t-base:r34.1', verified: false,
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'OE4T/meta-tegra@423a702a49:recipes-devtools']}
  - {version: 6.0 DP, l4t: [36.2.0], ubuntu: '22.04', python: '3.10', cuda: '12.2', cudnn: 8.9.4.25, tensorrt: 8.6.2.3, families: [orin],
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'OE4T/meta-tegra@ed26e3a336:recipes-devtools']}
  - {version: 7.2.2, l4t: [], ubuntu: '', python: '', cuda: '', cudnn: '', tensorrt: '', families: [orin, thor], verified: false,
     sources: ['https://docs.nvidia.com/deeplearning/tensorrt/11.4.1/api/migration/tensorrt-10x-to-11x-jetson.html']}

# What a major release of JetPack takes besides its stock. Nothing outside `oldest_*` and `newest_*` is built for it.
# `cuda_upgrades` is a range. With `fixed_tensorrt`, only another JetPack brings another TensorRT. With `server_builds`, it
# takes the builds for Arm servers.
lines:
  - {jetpack: 4, newest_cuda: '10.2', newest_tensorrt: '8.2', fixed_tensorrt: true,
     sources: ['https://github.com/dusty-nv/jetson-containers/issues/193', 'https://github.com/NVIDIA/TensorRT/issues/3027', 'https://developer.nvidia.com/blog/simplifying-cuda-upgrades-for-nvidia-jetson-users/']}
  - {jetpack: 5, oldest_cuda: '11', newest_cuda: '12.2', cuda_upgrades: ['11.8', '12.2'], oldest_tensorrt: '8.4', newest_tensorrt: '8.5', fixed_tensorrt: true,
     sources: ['https://github.com/NVIDIA/TensorRT/issues/3454', 'https://developer.nvidia.com/blog/simplifying-cuda-upgrades-for-nvidia-jetson-users/', 'dusty-nv/jetson-containers:packages/cuda/cuda/config.py']}
  - {jetpack: 6, oldest_cuda: '12', cuda_upgrades: ['12.2', '12.9'], oldest_tensorrt: '8.6', newest_tensorrt: '10.7',
     sources: ['dusty-nv/jetson-containers:packages/cuda/cuda/config.py', 'dusty-nv/jetson-containers:packages/cuda/tensorrt/config.py', 'https://github.com/NVIDIA/TensorRT/issues/4347', 'https://docs.nvidia.com/deeplearning/tensorrt/latest/getting-started/support-matrix-10/10.10.0.html']}
  - {jetpack: 7, oldest_cuda: '13', oldest_tensorrt: '10.13', server_builds: true,
     sources: ['dusty-nv/jetson-containers:jetson_containers/l4t_version.py', 'OE4T/meta-tegra@83b763865a:recipes-devtools']}

# Later builds of TensorRT for a Jetson, each for the JetPack releases of one line from `since` on.
upgrades:
  - {tensorrt: 10.0.1.6, since: '6.0', cuda: '12.4', package: TensorRT-10.0.1.6.l4t.aarch64-gnu.cuda-12.4.tar.gz,
     sources: ['dusty-nv/jetson-containers:deprecated/cuda/tensorrt/config.py']}
  - {tensorrt: 10.1.0, since: '6.0', cuda: '12.4', package: NVIDIA's package for JetPack,
     sources: ['https://docs.nvidia.com/deeplearning/tensorrt/pdf/TensorRT-Support-Matrix-Guide.pdf']}
  - {tensorrt: 10.3.0.26, since: '6.0', cuda: '12.6', package: TensorRT-10.3.0.26.l4t.aarch64-gnu.cuda-12.6.tar.gz,
     sources: ['dusty-nv/jetson-containers:deprecated/cuda/tensorrt/config.py']}
  - {tensorrt: 10.4.0.26, since: '6.0', cuda: '12.6', package: TensorRT-10.4.0.26.l4t.aarch64-gnu.cuda-12.6.tar.gz,
     sources: ['dusty-nv/jetson-containers:deprecated/cuda/tensorrt/config.py']}
  - {tensorrt: 10.5.0.18, since: '6.0', cuda: '12.6', package: TensorRT-10.5.0.18.l4t.aarch64-gnu.cuda-12.6.tar.gz,
     sources: ['dusty-nv/jetson-containers:deprecated/cuda/tensorrt/config.py']}
  - {tensorrt: 10.6.0, since: '6.0', cuda: '12.6', package: NVIDIA's package for JetPack,
     sources: ['https://docs.nvidia.com/deeplearning/tensorrt/archives/tensorrt-1060/pdf/TensorRT-Support-Matrix-Guide.pdf']}
  - {tensorrt: 10.7.0.23, since: '6.0', cuda: '12.6', package: TensorRT-10.7.0.23.l4t.aarch64-gnu.cuda-12.6.tar.gz,
     sources: ['dusty-nv/jetson-containers:deprecated/cuda/tensorrt/config.py']}
  - {tensorrt: 11.4.1, since: 7.2.2, modules: [AGX Orin, AGX Thor], package: the Linux SBSA package,
     sources: ['https://docs.nvidia.com/deeplearning/tensorrt/11.4.1/api/migration/tensorrt-10x-to-11x-jetson.html']}

# Stacks that were tried in public and failed.
failures:
  - {tensorrt: 10.0.0.6, family: orin,
     report: 'On an Orin NX with CUDA 12.4 and cuDNN 9.1 it skipped tactics for seven minutes and ended in "no kernel image is available for execution on the device". It is an early-access build that no JetPack shipped. The model is not at fault.',
     sources: ['https://github.com/NVIDIA/TensorRT/issues/3806']}

# `names` is matched against the name in lower case, without its brand and separators; the first match counts.
# `aliases` has some more names that it matches. `since` is the first JetPack, where that is later than the family's.
# `compatible` is searched for in the device tree's property of that name; there too the first match counts.
modules:
  - {name: Orin NX, family: orin, capability: '8.7', names: 'orinnx|nxorin', since: '5.1', compatible: 'p3767-000[01]',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'https://developer.nvidia.com/embedded/jetpack-sdk-51', 'NVIDIA/jetson-gpio:lib/python/Jetson/GPIO/gpio_pin_data.py']}
  - {name: Orin Nano, family: orin, capability: '8.7', names: 'orinnano|nanoorin', aliases: [Orin Nano Super], since: '5.1.1', compatible: 'p3767-000[345]',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'https://developer.nvidia.com/embedded/jetpack-sdk-511', 'NVIDIA/jetson-gpio:lib/python/Jetson/GPIO/gpio_pin_data.py']}
  - {name: AGX Orin, family: orin, capability: '8.7', names: 'agxorin|orinagx', aliases: [Orin AGX], compatible: 'p3701-',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'OE4T/meta-tegra:docs/release-notes/JetPack-7.2-L4T-R39.2.0-Notes.md', 'NVIDIA/jetson-gpio:lib/python/Jetson/GPIO/gpio_pin_data.py']}
  - {name: Orin, family: orin, capability: '8.7', names: 'orin|tegra234', aliases: [sm87, tegra234],
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'OE4T/meta-tegra:docs/release-notes/JetPack-7.2-L4T-R39.2.0-Notes.md']}
  - {name: Xavier NX, family: xavier, capability: '7.2', names: 'xaviernx|nxxavier', compatible: 'p3668-',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'OE4T/meta-tegra:docs/release-notes/JetPack-6.0-L4T-R36.3.0-Notes.md', 'NVIDIA/jetson-gpio:lib/python/Jetson/GPIO/gpio_pin_data.py']}
  - {name: AGX Xavier, family: xavier, capability: '7.2', names: 'agxxavier|xavieragx', aliases: [Xavier AGX], compatible: 'p2888-|p2972-|galen|jetson-xavier',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'OE4T/meta-tegra:docs/release-notes/JetPack-6.0-L4T-R36.3.0-Notes.md', 'NVIDIA/jetson-gpio:lib/python/Jetson/GPIO/gpio_pin_data.py']}
  - {name: Xavier, family: xavier, capability: '7.2', names: 'xavier|tegra194', aliases: [sm72, tegra194],
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'OE4T/meta-tegra:docs/release-notes/JetPack-6.0-L4T-R36.3.0-Notes.md']}
  - {name: T4000, family: thor, capability: '11.0', names: '(agx)?(thor)?t4000', since: '7.1', compatible: 'p3834-0000',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'OE4T/meta-tegra:docs/release-notes/JetPack-7.1-L4T-R38.4.x-Notes.md', 'OE4T/meta-tegra:conf/machine/include/agx-thor-t4000.inc']}
  - {name: AGX Thor, family: thor, capability: '11.0', names: '(agx)?thor(agx)?(t5000)?|t5000|tegra264', aliases: [Thor, T5000, sm110], compatible: 'p3834-0008',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'OE4T/meta-tegra:docs/release-notes/JetPack-7.1-L4T-R38.4.x-Notes.md', 'NVIDIA/jetson-gpio:lib/python/Jetson/GPIO/gpio_pin_data.py']}
  - {name: TX2 NX, family: tx2, capability: '6.2', names: 'tx2nx', since: '4.5.1', compatible: 'p3636-',
     sources: ['OE4T/meta-tegra:docs/release-notes/L4T-R32.5.1-Notes.md', 'NVIDIA/jetson-gpio:lib/python/Jetson/GPIO/gpio_pin_data.py']}
  - {name: TX2, family: tx2, capability: '6.2', names: 'tx2i?|tegra186', aliases: [sm62], compatible: 'p2771-|p3489-|quill|lightning|storm',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'OE4T/meta-tegra:docs/release-notes/JetPack-5.0.2-L4T-R35.1.0-Notes.md', 'NVIDIA/jetson-gpio:lib/python/Jetson/GPIO/gpio_pin_data.py']}
  - {name: Nano, family: nano_tx1, capability: '5.3', names: 'nano([ab]0[12])?|tegra210', compatible: 'p3450-|jetson-nano',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'OE4T/meta-tegra:docs/release-notes/JetPack-5.0.2-L4T-R35.1.0-Notes.md', 'NVIDIA/jetson-gpio:lib/python/Jetson/GPIO/gpio_pin_data.py']}
  - {name: TX1, family: nano_tx1, capability: '5.3', names: 'tx1|tegrax1', compatible: 'p2371-2180|jetson-cv',
     sources: ['rbonghi/jetson_stats:jtop/core/jetson_variables.py', 'OE4T/meta-tegra:docs/release-notes/JetPack-5.0.2-L4T-R35.1.0-Notes.md', 'NVIDIA/jetson-gpio:lib/python/Jetson/GPIO/gpio_pin_data.py']}

# GPU builds of ONNX Runtime for Jetsons, by the line of JetPack and a range of CUDA. Ready wheels come first.
onnxruntime_jetson:
  - {jetpack: 4, versions: ['1.7.0', '1.8.0'], cuda: ['10.2', '10.2'], origin: 'the Jetson Zoo (https://elinux.org/Jetson_Zoo#ONNX_Runtime)',
     sources: ['https://github.com/microsoft/onnxruntime/issues/6124', 'ultralytics/ultralytics:docker/Dockerfile-jetson-jetpack4']}
  # The Zoo's address was read in users' scripts.
  - {jetpack: 4, first_jetpack: '4.6', versions: ['1.11.0'], cuda: ['10.2', '10.2'], origin: 'the Jetson Zoo (https://elinux.org/Jetson_Zoo#ONNX_Runtime)',
     install: 'wget https://nvidia.box.com/shared/static/pmsqsiaw4pg9qrbeckcbymho6c01jj4z.whl -O onnxruntime_gpu-1.11.0-cp36-cp36m-linux_aarch64.whl && pip install onnxruntime_gpu-1.11.0-cp36-cp36m-linux_aarch64.whl',
     sources: ['dusty-nv/jetson-containers:packages/ml/onnxruntime/config.py']}
  - {jetpack: 5, first_jetpack: 5.1.1, versions: ['1.17.0'], cuda: ['11.4', '12.2'], origin: 'the Jetson Zoo (https://elinux.org/Jetson_Zoo#ONNX_Runtime)',
     install: 'wget https://nvidia.box.com/shared/static/zostg6agm00fb6t5uisw51qi6kpcuwzd.whl -O onnxruntime_gpu-1.17.0-cp38-cp38-linux_aarch64.whl && pip install onnxruntime_gpu-1.17.0-cp38-cp38-linux_aarch64.whl',
     sources: ['ultralytics/ultralytics:docs/en/guides/nvidia-jetson.md']}
  - {jetpack: 5, first_jetpack: 5.1.1, versions: ['1.15.1', '1.16.0', '1.18.0'], cuda: ['11.4', '12.2'], origin: 'the Jetson Zoo (https://elinux.org/Jetson_Zoo#ONNX_Runtime)',
     sources: ['https://github.com/microsoft/onnxruntime/issues/18951', 'https://github.com/NVIDIA/TensorRT/issues/4300']}
  - {jetpack: 5, last_jetpack: 5.0.2, versions: ['1.12.1'], cuda: ['11.4', '11.4'], origin: 'the Jetson Zoo (https://elinux.org/Jetson_Zoo#ONNX_Runtime)',
     sources: ['https://github.com/microsoft/onnxruntime/issues/15732']}
  - {jetpack: 5, versions: ['1.16.3'], cuda: ['11.4', '11.4'], origin: a recipe of jetson-containers, install: 'jetson-containers build onnxruntime:{version}',
     sources: ['dusty-nv/jetson-containers:packages/ml/onnxruntime/config.py']}
  - {jetpack: 6, last_jetpack: '6.0', versions: ['1.19.0'], cuda: ['12.2', '12.9'], origin: 'the Jetson Zoo (https://elinux.org/Jetson_Zoo#ONNX_Runtime)',
     fails_later: 'it needs cuDNN 8', sources: ['https://github.com/microsoft/onnxruntime/issues/22809']}
  - {jetpack: 6, versions: ['1.17'], cuda: ['12.2', '12.2'], origin: a recipe of jetson-containers, install: 'jetson-containers build onnxruntime:{version}',
     sources: ['dusty-nv/jetson-containers:packages/ml/onnxruntime/config.py']}
  - {jetpack: 6, versions: ['1.20.0', '1.23.0'], cuda: ['12.6', '12.6'], origin: 'Ultralytics or the index https://pypi.jetson-ai-lab.io/jp6/cu126',
     install: 'pip install https://github.com/ultralytics/assets/releases/download/v0.0.0/onnxruntime_gpu-{version}-cp310-cp310-linux_aarch64.whl',
     sources: ['ultralytics/ultralytics:docs/en/guides/nvidia-jetson.md', 'https://github.com/dusty-nv/jetson-containers/issues/1283']}
  - {jetpack: 6, versions: ['1.19.2', '1.20.1', '1.21'], cuda: ['12.4', '12.9'], origin: a recipe of jetson-containers, install: 'jetson-containers build onnxruntime:{version}',
     sources: ['dusty-nv/jetson-containers:packages/ml/onnxruntime/config.py']}
  - {jetpack: 6, versions: ['1.22', '1.23.2', '1.24.3', '1.25.1'], cuda: ['12.6', '12.9'], origin: a recipe of jetson-containers, install: 'jetson-containers build onnxruntime:{version}',
     sources: ['dusty-nv/jetson-containers:packages/ml/onnxruntime/config.py']}
  - {jetpack: 7, versions: ['1.24.0'], cuda: ['13.0', '13.2'], origin: Ultralytics,
     install: 'pip install https://github.com/ultralytics/assets/releases/download/v0.0.0/onnxruntime_gpu-1.24.0-cp312-cp312-linux_aarch64.whl',
     sources: ['ultralytics/ultralytics:docs/en/guides/nvidia-jetson.md', 'ultralytics/ultralytics:docker/Dockerfile-nvidia-arm64']}
  - {jetpack: 7, versions: ['1.32.0'], cuda: ['13.0', '13.2'], origin: 'PyPI, whose Arm wheel has code for Orin and Thor but no TensorRT provider',
     install: 'pip install onnxruntime-gpu=={version}',
     sources: ['package:onnxruntime-gpu==1.32.0']}
  - {jetpack: 7, versions: ['1.26.0'], cuda: ['13.2', '13.2'], origin: a recipe of roboflow/inference,
     sources: ['roboflow/inference:docker/dockerfiles/Dockerfile.wheels.jetson.7.2.0']}

# Discrete GPUs, from compute capability `since` up to the next entry. A chip's `names` is matched as a module's is, and
# `cards` has the best known of them. Its `first_cuda` and `first_tensorrt` are given where they are later than
# the architecture's.
architectures:
  - {since: '3.5', name: Kepler, first_cuda: '6.0', last_cuda: 11,
     chips: [{capability: '3.5', names: 'k20(?!0).*|k40(?!0).*|(quadro)?k(6000|5200)|gtx780(ti)?|(gtx)?titan(z|black)', cards: [Tesla K40, GTX 780]},
             {capability: '3.7', names: 'k80', cards: [Tesla K80]}],
     sources: ['https://docs.nvidia.com/datacenter/tesla/drivers/cuda-toolkit-driver-and-architecture-matrix.html', 'https://developer.nvidia.com/cuda-legacy-gpus']}
  - {since: '5.0', name: Maxwell, first_cuda: '6.5', last_cuda: 12,
     chips: [{capability: '5.0', names: '(quadro)?(k(2200|1200|620)|m1200|m520|m[1-5]000m|m[56]00m)|gtx750(ti)?|gtx(850|9[56]0)m|(gt)?[89][34]0mx?', cards: [GTX 750 Ti, GTX 960M]},
             {capability: '5.2', names: 'm40|m60|(quadro)?m([2456]000|2200)|gtx9[5-8]0(ti)?|gtx9(65|70|80)m|gtxtitanx', cards: [Tesla M40, Tesla M60, GTX 970, GTX 980]}],
     sources: ['https://docs.nvidia.com/datacenter/tesla/drivers/cuda-toolkit-driver-and-architecture-matrix.html', 'https://developer.nvidia.com/cuda-legacy-gpus']}
  - {since: '6.0', name: Pascal, first_cuda: '8.0', last_cuda: 12,
     chips: [{capability: '6.0', names: '(quadro)?g?p100(?!0).*', cards: [Tesla P100]},
             {capability: '6.1', names: 'p4|p40|(quadro)?p([1-6]000|[2-5]200|[456]00|[56]20)|titanx(p|pascal)|gtx10[5-8]0.*|gtx10(xx)?', cards: [Tesla P4, Tesla P40, GTX 1050, GTX 1060, GTX 1070, GTX 1080, GTX 1080 Ti, Quadro P2000, TITAN Xp]}],
     sources: ['https://docs.nvidia.com/datacenter/tesla/drivers/cuda-toolkit-driver-and-architecture-matrix.html', 'https://developer.nvidia.com/cuda-legacy-gpus']}
  - {since: '7.0', name: Volta, first_cuda: '9.0', last_cuda: 12,
     chips: [{capability: '7.0', names: 'volta|(quadro)?g?v100.*|titanv', cards: [Tesla V100, TITAN V]}],
     sources: ['https://docs.nvidia.com/datacenter/tesla/drivers/cuda-toolkit-driver-and-architecture-matrix.html', 'https://developer.nvidia.com/cuda-legacy-gpus']}
  - {since: '7.5', name: Turing, first_cuda: '10.0',
     chips: [{capability: '7.5', names: 'turing|t4|(quadro)?t([456]00|1[02]00|2000)|titanrtx|gtx16[356]0.*|rtx20[678]0.*|(gtx16|rtx20)(xx)?|quadrortx[34568]000|rtx8000', cards: [Tesla T4, GTX 1650, GTX 1660, RTX 2060, RTX 2070, RTX 2080, RTX 2080 Ti, Quadro RTX 4000, T1000]}],
     sources: ['https://docs.nvidia.com/datacenter/tesla/drivers/cuda-toolkit-driver-and-architecture-matrix.html', 'https://developer.nvidia.com/cuda-gpus']}
  - {since: '8.0', name: Ampere, first_cuda: '11.0',
     chips: [{capability: '8.0', names: 'a[18]00(?!0).*|a30', cards: [A100, A30]},
             {capability: '8.6', first_cuda: '11.1', names: 'a2|a10g?|a16|a40|rtx2050.*|rtx30[5-9]0.*|rtx30(xx)?|(quadro)?(rtx)?a([1-6]000|[45]500)', cards: [A10, A40, RTX 3050, RTX 3060, RTX 3070, RTX 3080, RTX 3090, RTX A2000, RTX A4000, RTX A5000, RTX A6000]}],
     sources: ['https://docs.nvidia.com/datacenter/tesla/drivers/cuda-toolkit-driver-and-architecture-matrix.html', 'https://developer.nvidia.com/cuda-gpus', 'huggingface/huggingface.js:packages/tasks/src/hardware-nvidia.ts']}
  - {since: '8.9', name: Ada, first_cuda: '11.8',
     chips: [{capability: '8.9', names: 'ada(lovelace)?|l4|l20|l40s?|rtx40[5-9]0.*|rtx40(xx)?|rtx\d{3,4}(sff)?ada.*', cards: [L4, L40, L40S, RTX 4050, RTX 4060, RTX 4070, RTX 4080, RTX 4090, RTX 6000 Ada]}],
     sources: ['https://docs.nvidia.com/datacenter/tesla/drivers/cuda-toolkit-driver-and-architecture-matrix.html', 'https://developer.nvidia.com/cuda-gpus', 'huggingface/huggingface.js:packages/tasks/src/hardware-nvidia.ts']}
  - {since: '9.0', name: Hopper, first_cuda: '11.8',
     chips: [{capability: '9.0', names: 'hopper|g?h[128]00.*|h20', cards: [H100, H200, GH200]}],
     sources: ['https://docs.nvidia.com/datacenter/tesla/drivers/cuda-toolkit-driver-and-architecture-matrix.html', 'https://developer.nvidia.com/cuda-gpus', 'huggingface/huggingface.js:packages/tasks/src/hardware-nvidia.ts']}
  - {since: '10.0', name: Blackwell, first_cuda: '12.8',
     chips: [{capability: '10.0', names: 'g?b200.*', cards: [B200, GB200]},
             {capability: '10.3', first_cuda: '12.9', first_tensorrt: '10.13', names: 'g?b300.*', cards: [B300, GB300]},
             {capability: '12.0', names: 'rtx50[5-9]0.*|rtx50(xx)?|rtx(pro\d{3,4}|\d{4}(pro|blackwell)).*', cards: [RTX 5050, RTX 5060, RTX 5060 Ti, RTX 5070, RTX 5080, RTX 5090, RTX PRO 6000]},
             {capability: '12.1', first_cuda: '12.9', first_tensorrt: '10.14', names: 'gb10|dgxspark(gb10)?|gb10dgxspark', cards: [GB10, DGX Spark]}],
     sources: ['https://docs.nvidia.com/deeplearning/tensorrt/10.14.1/index.html', 'https://docs.nvidia.com/dgx/dgxgb300nvl72-2-release-notes/system-libraries-tools-drivers.html', 'https://docs.nvidia.com/datacenter/tesla/drivers/cuda-toolkit-driver-and-architecture-matrix.html', 'https://developer.nvidia.com/cuda-gpus']}

# The oldest Linux driver for each major release of CUDA.
drivers:
  - {cuda: 11, driver: 450,
     sources: ['https://docs.nvidia.com/deploy/cuda-compatibility/minor-version-compatibility.html']}
  - {cuda: 12, driver: 525,
     sources: ['https://docs.nvidia.com/deploy/cuda-compatibility/minor-version-compatibility.html']}
  - {cuda: 13, driver: 580,
     sources: ['https://docs.nvidia.com/deploy/cuda-compatibility/minor-version-compatibility.html']}

# The releases that exist. CUDA 12.7 is only a number that some drivers show.
series:
  - {key: cuda, versions: ['6.0', '6.5', '7.0', '7.5', '8.0', '9.0', '9.1', '9.2', '10.0', '10.1', '10.2',
                           '11.0', '11.1', '11.2', '11.3', '11.4', '11.5', '11.6', '11.7', '11.8',
                           '12.0', '12.1', '12.2', '12.3', '12.4', '12.5', '12.6', '12.8', '12.9',
                           '13.0', '13.1', '13.2', '13.3', '13.4', '13.5'],
     sources: ['https://developer.nvidia.com/cuda-toolkit-archive', 'package:nvidia-cuda-runtime==13.5.76']}
  - {key: cudnn, versions: ['7.6', '8.0', '8.1', '8.2', '8.3', '8.4', '8.5', '8.6', '8.7', '8.8', '8.9',
                            '9.0', '9.1', '9.2', '9.3', '9.4', '9.5', '9.6', '9.7', '9.8', '9.9', '9.10', '9.11', '9.12', '9.13', '9.14',
                            '9.15', '9.16', '9.17', '9.18', '9.19', '9.20', '9.21', '9.22', '9.23', '9.24', '9.25', '9.26', '9.27', '9.28', '9.29'],
     sources: ['NixOS/nixpkgs@0acaf97de937:pkgs/development/cuda-modules/cudnn/releases.nix', 'package:nvidia-cudnn-cu12==9.29.0.40']}
  - {key: python, versions: ['2.7', '3.4', '3.5', '3.6', '3.7', '3.8', '3.9', '3.10', '3.11', '3.12', '3.13', '3.14', '3.15'],
     sources: ['https://devguide.python.org/versions/']}

# From TensorRT `since` on, a source rules out GPUs before `oldest_gpu`. A release's own floor may be higher, but is then
# inferred: whether TensorRT 9 takes Pascal was not seen. `reported`: the source is a thread.
gpu_floors:
  - {since: '8.6', oldest_gpu: '6.0', reported: true,
     sources: ['https://github.com/NVIDIA/TensorRT/issues/3589']}
  - {since: '10.0', oldest_gpu: '7.0', reported: true,
     sources: ['https://github.com/NVIDIA/TensorRT/issues/3826']}
  - {since: '10.5', oldest_gpu: '7.5',
     sources: ['https://docs.nvidia.com/deeplearning/tensorrt/latest/getting-started/release-notes-10/10.5.0.html', 'https://docs.nvidia.com/deeplearning/tensorrt/11.5.0/installing-tensorrt/prerequisites.html', 'https://github.com/Project-MONAI/MONAI/pull/8199']}

# Reports that a release fails on a GPU after its `newest_gpu`.
gpu_ceilings:
  - {sources: ['https://github.com/NVIDIA/TensorRT/issues/2727']}
  - {sources: ['https://github.com/NVIDIA/TensorRT/issues/4317']}

# The major releases of CUDA that cuDNN is built for, and the GPUs that it takes, from `since` up to the next entry.
# With `newest_cuda`, it has a build for each minor release up to that one.
cudnn:
  - {since: '7.6', cuda: [9, 10], oldest_gpu: '3.0', newest_gpu: '7.5',
     sources: ['https://docs.nvidia.com/deeplearning/cudnn/archives/cudnn_760/cudnn-support-matrix/index.html']}
  - {since: '8.0', cuda: [10, 11], newest_cuda: '11.1', oldest_gpu: '3.5', newest_gpu: '8.9',
     sources: ['NixOS/nixpkgs@0acaf97de937:pkgs/development/cuda-modules/cudnn/releases.nix']}
  - {since: '8.1', cuda: [10, 11], oldest_cuda: '10.2', oldest_gpu: '3.5', newest_gpu: '8.9',
     sources: ['https://docs.nvidia.com/deeplearning/cudnn/archives/cudnn-822/support-matrix/index.html']}
  - {since: '8.6', cuda: [10, 11], oldest_cuda: '10.2', oldest_gpu: '3.5', newest_gpu: '9.0',
     sources: ['https://docs.nvidia.com/deeplearning/tensorrt/archives/tensorrt-853/support-matrix/index.html', 'https://github.com/AmusementClub/vs-mlrt/issues/17']}
  - {since: '8.8', cuda: [11, 12], oldest_gpu: '5.0', newest_gpu: '9.0',
     sources: ['package:nvidia-cudnn-cu12==8.8.0.121', 'https://docs.nvidia.com/deeplearning/cudnn/archives/cudnn-896/support-matrix', 'https://docs.nvidia.com/deeplearning/cudnn/backend/v9.5.1/reference/support-matrix.html']}
  - {since: '9.7', cuda: [11, 12], oldest_gpu: '5.0',
     sources: ['https://github.com/microsoft/onnxruntime/pull/24189', 'package:nvidia-cudnn-cu11==9.10.2.21']}
  - {since: '9.11', cuda: [12], oldest_gpu: '7.5',
     sources: ['https://github.com/immich-app/immich/pull/23110', 'https://github.com/Quansight/open-gpu-server/issues/69', 'package:nvidia-cudnn-cu12==9.11.0.98']}
  - {since: '9.12', cuda: [12, 13], oldest_gpu: '7.5',
     sources: ['https://github.com/immich-app/immich/pull/23110', 'package:nvidia-cudnn-cu13==9.12.0.46']}

# The newest CUDA in the support matrix of a cuDNN release. No earlier release lists a later one.
cudnn_listings:
  - {version: 8.1.1, newest_cuda: '11.2', sources: ['NixOS/nixpkgs@0acaf97de937:pkgs/development/cuda-modules/cudnn/releases.nix']}
  - {version: 8.2.1, newest_cuda: '11.3', sources: ['https://docs.nvidia.com/deeplearning/cudnn/archives/cudnn-822/support-matrix/index.html']}
  - {version: 8.2.4, newest_cuda: '11.4', sources: ['NixOS/nixpkgs@0acaf97de937:pkgs/development/cuda-modules/cudnn/releases.nix']}
  - {version: 8.3.3, newest_cuda: '11.6', sources: ['NixOS/nixpkgs@0acaf97de937:pkgs/development/cuda-modules/cudnn/releases.nix']}
  - {version: 8.4.0, newest_cuda: '11.6', sources: ['https://docs.nvidia.com/deeplearning/cudnn/archives/cudnn-840/support-matrix/index.html']}
  - {version: 8.4.1, newest_cuda: '11.7', sources: ['NixOS/nixpkgs@0acaf97de937:pkgs/development/cuda-modules/cudnn/releases.nix']}
  - {version: 8.5.0, newest_cuda: '11.7', sources: ['https://docs.nvidia.com/deeplearning/cudnn/archives/cudnn-850/pdf/cuDNN-Support-Matrix.pdf']}
  - {version: 8.7.0, newest_cuda: '11.8', sources: ['NixOS/nixpkgs@0acaf97de937:pkgs/development/cuda-modules/cudnn/releases.nix']}
  - {version: 8.8.1, newest_cuda: '12.0', sources: ['NixOS/nixpkgs@0acaf97de937:pkgs/development/cuda-modules/cudnn/releases.nix']}
  - {version: 8.9.7, newest_cuda: '12.2', sources: ['https://docs.nvidia.com/deeplearning/cudnn/archives/cudnn-896/support-matrix', 'NixOS/nixpkgs@0acaf97de937:pkgs/development/cuda-modules/cudnn/releases.nix']}
  - {version: 9.0.0, newest_cuda: '12.3', sources: ['https://docs.nvidia.com/deeplearning/cudnn/backend/v9.0.0/reference/support-matrix.html']}
  - {version: 9.5.1, newest_cuda: '12.6', sources: ['https://docs.nvidia.com/deeplearning/cudnn/backend/v9.5.1/reference/support-matrix.html']}
  - {version: 9.10.2, newest_cuda: '12.9', sources: ['https://docs.nvidia.com/deeplearning/cudnn/latest/support-matrix/index.html']}
  - {version: 9.17.0, newest_cuda: '13.1', sources: ['https://docs.nvidia.com/deeplearning/sdk/cudnn-support-matrix/index.html']}

# The Python releases that TensorRT's bindings on PyPI are for, from `since` up to the next entry, and the `package` to
# install. With no `package` there is no wheel, and `python` has only the newest that the next release shows to be possible.
# `versions` are those that PyPI has. Others, such as those of JetPack and of the images, are not there.
tensorrt_wheels:
  - {since: '7.1', python: ['', '3.10'], sources: ['package:tensorrt==8.5.1.7']}
  - {since: '8.5', python: ['3.6', '3.10'], package: tensorrt, cuda: 11, versions: [8.5.1, 8.5.2, 8.5.3], sources: ['package:tensorrt==8.5.3.1']}
  - {since: '8.6', python: ['3.6', '3.11'], package: tensorrt, cuda: 12, versions: [8.6.0, 8.6.1], sources: ['package:tensorrt-bindings==8.6.1']}
  - {since: '9.0', sources: ['package:tensorrt==10.0.1']}
  - {since: '10.0', python: ['3.8', '3.12'], package: 'tensorrt-cu{cuda}', windows: true,
     versions: [10.0.1, 10.1.0, 10.2.0, 10.3.0, 10.4.0, 10.5.0, 10.6.0, 10.7.0, 10.8.0],
     sources: ['package:tensorrt-cu12-bindings==10.0.1', 'package:tensorrt-cu12-bindings==10.8.0.43']}
  - {since: '10.9', python: ['3.8', '3.13'], package: 'tensorrt-cu{cuda}', windows: true,
     versions: [10.9.0, 10.10.0, 10.11.0, 10.12.0, 10.13.0, 10.13.2, 10.13.3, 10.14.1, 10.15.1, 10.16.0, 10.16.1, 11.0.0],
     sources: ['package:tensorrt-cu12-bindings==10.9.0.34', 'package:tensorrt-cu12-bindings==11.0.0.114']}
  - {since: '11.1', python: ['3.8', '3.14'], package: 'tensorrt-cu{cuda}', windows: true,
     versions: [11.1.0, 11.2.1, 11.3.0, 11.4.0],
     sources: ['package:tensorrt-cu12-bindings==11.1.0.106', 'package:tensorrt-cu12-bindings==11.4.0.106']}
  - {since: '11.5', sources: ['package:tensorrt==11.4.0.106']}

# cuDNN as TensorRT uses it, from `since` up to the next entry. With no `cudnn` it is optional.
# `listed` is the one release of it that NVIDIA's support matrix names.
tensorrt_cudnn:
  - {since: '7.1', cudnn: 8,
     sources: ['NVIDIA/TensorRT@release/7.1:README.md', 'NVIDIA/TensorRT@release/8.4:docker/ubuntu-20.04.Dockerfile', 'NVIDIA/TensorRT@release/8.6:docker/ubuntu-20.04.Dockerfile']}
  - {since: '8.0', cudnn: 8, listed: 8.2.1, sources: ['https://docs.nvidia.com/deeplearning/tensorrt/archives/tensorrt-803/support-matrix/index.html']}
  - {since: '8.2', cudnn: 8, listed: 8.2.1, sources: ['https://docs.nvidia.com/deeplearning/tensorrt/archives/tensorrt-825/support-matrix/index.html']}
  - {since: '8.4', cudnn: 8, listed: 8.4.1, sources: ['https://docs.nvidia.com/deeplearning/tensorrt/archives/tensorrt-843/support-matrix/index.html']}
  - {since: '8.5', cudnn: 8, listed: 8.6.0, sources: ['https://docs.nvidia.com/deeplearning/tensorrt/archives/tensorrt-853/support-matrix/index.html']}
  - {since: '8.6', cudnn: 8, listed: 8.9.0, sources: ['https://docs.nvidia.com/deeplearning/tensorrt/archives/tensorrt-861/support-matrix/index.html']}
  - {since: '9.0', cudnn: 8, sources: ['NVIDIA/TensorRT@release/9.0:README.md']}
  - {since: '10.0',
     sources: ['https://docs.nvidia.com/deeplearning/tensorrt/latest/installing-tensorrt/prerequisites.html', 'https://github.com/NVIDIA/TensorRT/issues/4378']}

# The oldest opset that is documented, from `since` up to the next entry.
tensorrt_oldest_opsets:
  - {since: '8.0', opset: 7, sources: ['onnx/onnx-tensorrt@8.5-GA:ModelImporter.cpp']}
  - {since: '9.0', opset: 7, sources: ['onnx/onnx-tensorrt@10.1-GA:ModelImporter.cpp']}
  - {since: '10.0', opset: 9, sources: ['onnx/onnx-tensorrt@10.0-GA:docs/operators.md']}
  - {since: '10.14', opset: 9, sources: ['onnx/onnx-tensorrt@c72727708d4e:docs/operators.md']}
  - {since: '11.5', opset: 9, sources: ['https://docs.nvidia.com/deeplearning/tensorrt/latest/reference/onnx-opset-guide.html']}
onnxruntime_oldest_opsets:
  - {since: '1.0', opset: 7, sources: ['https://onnxruntime.ai/docs/reference/compatibility.html']}

# `cuda` lists major releases. GPUs are compute capabilities; `gpu_floors` and `gpu_ceilings` have their sources.
# `oldest_cuda` and `newest_cuda` are the ends of what NVIDIA lists. `image_cuda` is built only for an image of `bases`.
# `python` is a range that NVIDIA names; wheels may exist outside it. A patch overrides its release.
# `max_opset` is given only where a document states it, and that document is the last source.
tensorrt:
  - {version: '8.2', date: '2021-11-24', cuda: [10, 11], oldest_cuda: '10.2', newest_cuda: '11.5', oldest_gpu: '3.5', newest_gpu: '8.7', max_opset: 13,
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'https://docs.nvidia.com/deeplearning/tensorrt/archives/tensorrt-825/support-matrix/index.html', 'onnx/onnx-tensorrt@8.2-GA:docs/operators.md']}
  - {version: '8.4', date: '2022-06-14', cuda: [10, 11], oldest_cuda: '10.2', newest_cuda: '11.7', oldest_gpu: '3.5', newest_gpu: '8.7', max_opset: 17,
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/8.4:README.md', 'https://blog.csdn.net/weixin_41540237/article/details/131589929', 'onnx/onnx-tensorrt@8.4-GA:docs/operators.md']}
  - {version: '8.5', date: '2022-11-01', cuda: [10, 11, 12], oldest_cuda: '10.2', newest_cuda: '11.8', image_cuda: 12, oldest_gpu: '3.5', newest_gpu: '9.0', max_opset: 17, python: ['3.6', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'https://docs.nvidia.com/deeplearning/tensorrt/archives/tensorrt-853/support-matrix/index.html', 'NVIDIA/trt-samples-for-hackathon-cn@2fbb6d8e:cookbook/README.md', 'onnx/onnx-tensorrt@8.5-GA:docs/operators.md']}
  - {version: '8.6', date: '2023-05-02', cuda: [11, 12], newest_cuda: '12.1', oldest_gpu: '6.0', newest_gpu: '9.0', max_opset: 17, python: ['3.6', '3.10'],
     patches: [{version: 8.6.0, newest_python: '3.10'}],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'https://docs.nvidia.com/deeplearning/tensorrt/archives/tensorrt-861/support-matrix/index.html', 'onnx/onnx-tensorrt@8.6-GA:docs/operators.md']}
  - {version: '9.0', date: '2023-09-07', cuda: [11, 12], newest_cuda: '12.2', oldest_gpu: '7.0', newest_gpu: '9.0', max_opset: 19, python: ['3.6', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/9.0:README.md', 'onnx/onnx-tensorrt@9.0-GA:docs/operators.md']}
  - {version: '9.1', date: '2023-10-18', cuda: [11, 12], newest_cuda: '12.2', oldest_gpu: '7.0', newest_gpu: '9.0', max_opset: 19, python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/9.1:README.md', 'onnx/onnx-tensorrt@9.1:docs/operators.md']}
  - {version: '9.2', date: '2023-11-27', cuda: [11, 12], newest_cuda: '12.2', oldest_gpu: '7.0', newest_gpu: '9.0', max_opset: 19, python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/9.2:README.md', 'onnx/onnx-tensorrt@9.2:docs/operators.md']}
  - {version: '9.3', date: '2024-02-09', cuda: [11, 12], newest_cuda: '12.2', oldest_gpu: '7.0', newest_gpu: '9.0', max_opset: 19, python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/9.3:README.md', 'onnx/onnx-tensorrt@9.3:docs/operators.md']}
  - {version: '10.0', date: '2024-04-24', cuda: [11, 12], newest_cuda: '12.4', oldest_gpu: '7.0', newest_gpu: '9.0', max_opset: 20, python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'https://docs.nvidia.com/deeplearning/tensorrt/latest/getting-started/support-matrix-10/10.0.1.html', 'onnx/onnx-tensorrt@10.0-GA:docs/operators.md']}
  - {version: '10.1', date: '2024-06-17', cuda: [11, 12], newest_cuda: '12.4', oldest_gpu: '7.0', newest_gpu: '9.0', max_opset: 20, python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.1:README.md', 'onnx/onnx-tensorrt@10.1-GA:docs/operators.md']}
  - {version: '10.2', date: '2024-07-09', cuda: [11, 12], newest_cuda: '12.5', oldest_gpu: '7.0', newest_gpu: '9.0', python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.2:README.md']}
  - {version: '10.3', date: '2024-08-02', cuda: [11, 12], newest_cuda: '12.5', oldest_gpu: '7.0', newest_gpu: '9.0', python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.3:README.md']}
  - {version: '10.4', date: '2024-09-18', cuda: [11, 12], newest_cuda: '12.6', oldest_gpu: '7.0', newest_gpu: '9.0', python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.4:README.md']}
  - {version: '10.5', date: '2024-09-30', cuda: [11, 12], newest_cuda: '12.6', oldest_gpu: '7.5', newest_gpu: '9.0', python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.5:README.md']}
  - {version: '10.6', date: '2024-11-05', cuda: [11, 12], newest_cuda: '12.6', oldest_gpu: '7.5', newest_gpu: '9.0', python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.6:README.md']}
  - {version: '10.7', date: '2024-12-04', cuda: [11, 12], newest_cuda: '12.6', oldest_gpu: '7.5', newest_gpu: '9.0', python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.7:README.md']}
  - {version: '10.8', date: '2025-01-31', cuda: [11, 12], newest_cuda: '12.8', oldest_gpu: '7.5', python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.8:README.md']}
  - {version: '10.9', date: '2025-03-10', cuda: [11, 12], newest_cuda: '12.8', oldest_gpu: '7.5', python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.9:README.md']}
  - {version: '10.10', date: '2025-04-28', cuda: [11, 12], newest_cuda: '12.9', oldest_gpu: '7.5', python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.10:README.md']}
  - {version: '10.11', date: '2025-05-16', cuda: [11, 12], newest_cuda: '12.9', oldest_gpu: '7.5', python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.11:README.md']}
  - {version: '10.12', date: '2025-06-10', cuda: [11, 12], newest_cuda: '12.9', oldest_gpu: '7.5', python: ['3.8', '3.10'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.12:README.md']}
  - {version: '10.13', date: '2025-07-24', cuda: [11, 12, 13], newest_cuda: '13.0', oldest_gpu: '7.5', python: ['3.8', '3.13'],
     patches: [{version: 10.13.0, cuda: [11, 12]}, {version: 10.13.2, cuda: [12, 13]}, {version: 10.13.3, cuda: [12, 13]}],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.13:README.md', 'NVIDIA/TensorRT@release/10.13.2:README.md']}
  - {version: '10.14', date: '2025-11-07', cuda: [12, 13], newest_cuda: '13.0', oldest_gpu: '7.5', max_opset: 24, python: ['3.10', '3.13'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.14:README.md', 'onnx/onnx-tensorrt@c72727708d4e:docs/operators.md']}
  - {version: '10.15', date: '2026-02-02', cuda: [12, 13], newest_cuda: '13.1', oldest_gpu: '7.5', max_opset: 24, python: ['3.10', '3.13'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.15:README.md', 'onnx/onnx-tensorrt:docs/operators.md']}
  - {version: '10.16', date: '2026-03-24', cuda: [12, 13], newest_cuda: '13.2', oldest_gpu: '7.5', python: ['3.10', '3.13'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/10.16:README.md']}
  - {version: '11.0', date: '2026-06-02', cuda: [12, 13], newest_cuda: '13.2', oldest_gpu: '7.5', python: ['3.10', '3.13'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/11.0:README.md']}
  - {version: '11.1', date: '2026-06-24', cuda: [12, 13], newest_cuda: '13.3', oldest_gpu: '7.5', max_opset: 24, python: ['3.10', '3.14'],
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'NVIDIA/TensorRT@release/11.1:README.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']}
  - {version: '11.2', date: '2026-08-04', cuda: [12, 13], newest_cuda: '13.3', oldest_gpu: '7.5', jetson: false, python: ['3.10', '3.14'],
     sources: ['https://github.com/NVIDIA/TensorRT/releases', 'https://docs.nvidia.com/deeplearning/tensorrt/latest/getting-started/release-notes-11/11.2.1.html', 'https://docs.nvidia.com/deeplearning/tensorrt/11.2.1/installing-tensorrt/prerequisites.html']}
  - {version: '11.3', date: '2026-09-22', cuda: [12, 13], oldest_gpu: '7.5', jetson: false,
     sources: ['https://github.com/NVIDIA/TensorRT/releases', 'https://docs.nvidia.com/deeplearning/tensorrt/11.3.0/api/migration/tensorrt-10x-to-11x-jetson.html']}
  - {version: '11.4', date: '2026-10-09', cuda: [12, 13], oldest_gpu: '7.5', python: ['3.10', '3.14'],
     patches: [{version: 11.4.0, jetson: false}],
     sources: ['https://github.com/NVIDIA/TensorRT/releases', 'https://docs.nvidia.com/deeplearning/tensorrt/11.4.0/installing-tensorrt/prerequisites.html', 'https://docs.nvidia.com/deeplearning/tensorrt/11.4.0/api/migration-guide.html']}
  - {version: '11.5', cuda: [12, 13], newest_cuda: '13.5', oldest_gpu: '7.5', max_opset: 25, jetson: false, python: ['3.11', '3.14'],
     patches: [{version: 11.5.1, jetson: true}],
     sources: ['https://docs.nvidia.com/deeplearning/tensorrt/latest/getting-started/release-notes-11/11.5.0.html', 'https://docs.nvidia.com/deeplearning/tensorrt/11.5.0/installing-tensorrt/prerequisites.html', 'https://raw.githubusercontent.com/onnx/onnx-tensorrt/main/docs/operators.md', 'https://docs.nvidia.com/deeplearning/tensorrt/latest/getting-started/release-notes-11/11.5.1.html', 'https://docs.nvidia.com/deeplearning/tensorrt/latest/reference/onnx-opset-guide.html']}

# Releases that only `lookup` knows, since no operator's limits were read for them.
older_tensorrt:
  - {version: '7.1', cuda: [10, 11], oldest_cuda: '10.2', newest_cuda: '11.0', oldest_gpu: '3.5', newest_gpu: '8.0', max_opset: 11,
     sources: ['NVIDIA/TensorRT@release/7.1:README.md', 'NVIDIA/TensorRT@release/7.1:CMakeLists.txt', 'onnx/onnx-tensorrt@7.1:operators.md']}
  - {version: '7.2', date: '2020-10-20', cuda: [10, 11], oldest_cuda: '10.2', newest_cuda: '11.1', oldest_gpu: '3.5', newest_gpu: '8.6', max_opset: 13,
     sources: ['NVIDIA/TensorRT@release/7.2:README.md', 'https://github.com/NVIDIA/TensorRT/issues/982', 'onnx/onnx-tensorrt@7.2.1:docs/operators.md']}
  - {version: '8.0', date: '2021-07-02', cuda: [10, 11], oldest_cuda: '10.2', newest_cuda: '11.3', oldest_gpu: '3.5', newest_gpu: '8.6', max_opset: 13,
     sources: ['NVIDIA/TensorRT:CHANGELOG.md', 'https://docs.nvidia.com/deeplearning/tensorrt/archives/tensorrt-803/support-matrix/index.html', 'onnx/onnx-tensorrt@8.0-GA:docs/operators.md']}

# `measured`: the limits are the highest at which a model of one Relu loaded on the CPU, and not from the documentation.
# The first source is that of the limits.
# `tensorrt` is the release that the TensorRT provider is built with. Where the last source is a wheel, it is the version
# number that the provider's machine code passes to TensorRT.
onnxruntime:
  - {version: '1.2', max_opset: 11, max_ir: 6, tensorrt: '7.0',
     sources: ['microsoft/onnxruntime@109c0baa9367:docs/reference/compatibility.md', 'microsoft/onnxruntime@006c56040d13:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.3', max_opset: 12, max_ir: 7, tensorrt: '7.0',
     sources: ['microsoft/onnxruntime@109c0baa9367:docs/reference/compatibility.md', 'microsoft/onnxruntime@006c56040d13:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.4', max_opset: 12, max_ir: 7, tensorrt: '7.0',
     sources: ['microsoft/onnxruntime@109c0baa9367:docs/reference/compatibility.md', 'microsoft/onnxruntime@006c56040d13:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.5', max_opset: 12, max_ir: 7, tensorrt: '7.1',
     sources: ['microsoft/onnxruntime@109c0baa9367:docs/reference/compatibility.md', 'microsoft/onnxruntime@006c56040d13:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.6', max_opset: 13, max_ir: 7, tensorrt: '7.1',
     sources: ['microsoft/onnxruntime@109c0baa9367:docs/reference/compatibility.md', 'microsoft/onnxruntime@006c56040d13:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.7', max_opset: 13, max_ir: 7, tensorrt: '7.2',
     sources: ['microsoft/onnxruntime@109c0baa9367:docs/reference/compatibility.md', 'microsoft/onnxruntime@006c56040d13:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.8', max_opset: 14, max_ir: 7, tensorrt: '7.2',
     sources: ['microsoft/onnxruntime@109c0baa9367:docs/reference/compatibility.md', 'microsoft/onnxruntime@006c56040d13:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.9', max_opset: 15, max_ir: 8, tensorrt: '8.0',
     sources: ['microsoft/onnxruntime@109c0baa9367:docs/reference/compatibility.md', 'microsoft/onnxruntime@006c56040d13:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.10', max_opset: 15, max_ir: 8, tensorrt: '8.0',
     sources: ['microsoft/onnxruntime@109c0baa9367:docs/reference/compatibility.md', 'microsoft/onnxruntime:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.11', max_opset: 16, max_ir: 8, tensorrt: '8.2',
     sources: ['microsoft/onnxruntime@109c0baa9367:docs/reference/compatibility.md', 'microsoft/onnxruntime:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.12', max_opset: 17, max_ir: 8, tensorrt: '8.4',
     sources: ['microsoft/onnxruntime@109c0baa9367:docs/reference/compatibility.md', 'microsoft/onnxruntime:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.13', max_opset: 17, max_ir: 8, tensorrt: '8.4',
     sources: ['microsoft/onnxruntime@109c0baa9367:docs/reference/compatibility.md', 'microsoft/onnxruntime:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.14', max_opset: 18, max_ir: 8, tensorrt: '8.5',
     sources: ['microsoft/onnxruntime@109c0baa9367:docs/reference/compatibility.md', 'microsoft/onnxruntime:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.15', max_opset: 19, max_ir: 9, measured: true, tensorrt: '8.6',
     sources: ['package:onnxruntime==1.15.1', 'microsoft/onnxruntime:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.16', max_opset: 19, max_ir: 9, measured: true, tensorrt: '8.6',
     sources: ['package:onnxruntime==1.16.3', 'microsoft/onnxruntime:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.17', max_opset: 20, max_ir: 9, measured: true, tensorrt: '8.6',
     sources: ['package:onnxruntime==1.17.3', 'microsoft/onnxruntime:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.18', max_opset: 21, max_ir: 10, measured: true, tensorrt: '10.0',
     sources: ['package:onnxruntime==1.18.1', 'microsoft/onnxruntime:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.19', max_opset: 21, max_ir: 10, measured: true, tensorrt: '10.2',
     sources: ['package:onnxruntime==1.19.2', 'microsoft/onnxruntime:docs/execution-providers/TensorRT-ExecutionProvider.md']}
  - {version: '1.20', max_opset: 21, max_ir: 10, measured: true, tensorrt: '10.4',
     sources: ['package:onnxruntime==1.20.1', 'package:onnxruntime-gpu==1.20.2']}
  - {version: '1.21', max_opset: 22, max_ir: 10, measured: true, tensorrt: '10.8',
     sources: ['package:onnxruntime==1.21.1', 'package:onnxruntime-gpu==1.21.1']}
  - {version: '1.22', max_opset: 22, max_ir: 10, measured: true, tensorrt: '10.9',
     sources: ['package:onnxruntime==1.22.1', 'package:onnxruntime-gpu==1.22.0']}
  - {version: '1.23', max_opset: 23, max_ir: 11, measured: true, tensorrt: '10.9',
     sources: ['package:onnxruntime==1.23.2', 'https://github.com/microsoft/onnxruntime/pull/27843']}
  - {version: '1.24', max_opset: 25, max_ir: 13, measured: true, tensorrt: '10.14',
     sources: ['package:onnxruntime==1.24.4', 'https://github.com/microsoft/onnxruntime/pull/27843']}
  - {version: '1.25', max_opset: 26, max_ir: 13, measured: true, tensorrt: '10.14',
     sources: ['package:onnxruntime==1.25.1', 'package:onnxruntime-gpu==1.25.1']}
  - {version: '1.26', max_opset: 26, max_ir: 13, measured: true, tensorrt: '10.14',
     sources: ['package:onnxruntime==1.26.0', 'package:onnxruntime-gpu==1.26.0']}
  - {version: '1.27', max_opset: 26, max_ir: 13, measured: true, tensorrt: '10.14',
     sources: ['package:onnxruntime==1.27.0', 'package:onnxruntime-gpu==1.27.0']}
  - {version: '1.28', max_opset: 26, max_ir: 13, measured: true, tensorrt: '10.14',
     sources: ['package:onnxruntime==1.28.0', 'package:onnxruntime-gpu==1.28.0']}
  - {version: '1.29', max_opset: 26, max_ir: 13, measured: true, tensorrt: '10.14',
     sources: ['package:onnxruntime==1.29.0', 'package:onnxruntime-gpu==1.29.0']}
  - {version: '1.30', max_opset: 26, max_ir: 13, measured: true, tensorrt: '10.14',
     sources: ['package:onnxruntime==1.30.0', 'package:onnxruntime-gpu==1.30.0']}
  - {version: '1.31', max_opset: 26, max_ir: 13, measured: true, tensorrt: '10.14',
     sources: ['package:onnxruntime==1.31.1', 'package:onnxruntime-gpu==1.31.1']}
  - {version: '1.32', max_opset: 28, max_ir: 14, measured: true, tensorrt: '10.14',
     sources: ['package:onnxruntime==1.32.0', 'package:onnxruntime-gpu==1.32.0']}

onnx:
  - {version: '1.10', opset: 15, ir: 8, sources: ['onnx/onnx:docs/Versioning.md']}
  - {version: '1.11', opset: 16, ir: 8, sources: ['onnx/onnx:docs/Versioning.md']}
  - {version: '1.12', opset: 17, ir: 8, sources: ['onnx/onnx:docs/Versioning.md']}
  - {version: '1.13', opset: 18, ir: 8, sources: ['onnx/onnx:docs/Versioning.md']}
  - {version: '1.14', opset: 19, ir: 9, sources: ['onnx/onnx:docs/Versioning.md']}
  - {version: '1.15', opset: 20, ir: 9, sources: ['onnx/onnx:docs/Versioning.md']}
  - {version: '1.16', opset: 21, ir: 10, sources: ['onnx/onnx:docs/Versioning.md']}
  - {version: '1.17', opset: 22, ir: 10, sources: ['onnx/onnx:docs/Versioning.md']}
  - {version: '1.18', opset: 23, ir: 11, sources: ['onnx/onnx:docs/Versioning.md']}
  - {version: '1.19', opset: 24, ir: 12, sources: ['onnx/onnx:docs/Versioning.md']}
  - {version: '1.20', opset: 25, ir: 13, sources: ['onnx/onnx:docs/Versioning.md']}
  - {version: '1.21', opset: 26, ir: 13, sources: ['onnx/onnx:docs/Versioning.md']}
  - {version: '1.22', opset: 27, ir: 13, sources: ['onnx/onnx:docs/Versioning.md']}

# PyPI's onnxruntime-gpu, from `since` up to the next entry: its `versions`, the CUDA that it was built with, the major
# releases of cuDNN and TensorRT that it links to, and the range of Python that it has wheels for, as the CPU's package has.
# `linux`, `windows` and `arm` list the GPU code in the CUDA provider of the cited wheels, read from its fat binaries: machine
# code (sm), and the oldest PTX, without any that only a few kernels have.
# From 1.23 to 1.26 the Linux provider takes no symbol from CUDA's runtime that 12.0 lacks.
onnxruntime_gpu:
  - {since: '1.2', versions: [1.2.0, 1.3.0, 1.4.0], built_with_cuda: '10.1', cudnn: 7, python: ['3.5', '3.8'],
     sources: ['package:onnxruntime==1.4.0', 'microsoft/onnxruntime@881d9389b3bb:docs/execution-providers/CUDA-ExecutionProvider.md']}
  - {since: '1.5', versions: [1.5.2, 1.6.0], built_with_cuda: '10.2', cudnn: 8, python: ['3.5', '3.8'],
     sources: ['package:onnxruntime==1.6.0', 'microsoft/onnxruntime@881d9389b3bb:docs/execution-providers/CUDA-ExecutionProvider.md']}
  - {since: '1.7', versions: [1.7.0, 1.8.1], built_with_cuda: '11.0', cudnn: 8, python: ['3.6', '3.9'],
     sources: ['package:onnxruntime==1.8.1', 'microsoft/onnxruntime@881d9389b3bb:docs/execution-providers/CUDA-ExecutionProvider.md']}
  - {since: '1.9', versions: [1.9.0, 1.10.0], built_with_cuda: '11.4', cudnn: 8, tensorrt: 8, python: ['3.6', '3.9'],
     sources: ['package:onnxruntime==1.10.0', 'microsoft/onnxruntime@881d9389b3bb:docs/execution-providers/CUDA-ExecutionProvider.md']}
  - {since: '1.11', versions: [1.11.0, 1.11.1], built_with_cuda: '11.4', cudnn: 8, tensorrt: 8, python: ['3.7', '3.9'],
     linux: [sm37, sm50, sm52, sm60, sm61, sm70, sm75, sm80, ptx37], windows: [sm37, sm50, sm52, sm60, sm61, sm70, sm75, sm80, ptx37],
     sources: ['package:onnxruntime-gpu==1.11.1', 'microsoft/onnxruntime@881d9389b3bb:docs/execution-providers/CUDA-ExecutionProvider.md']}
  - {since: '1.12', versions: [1.12.0, 1.12.1], built_with_cuda: '11.4', cudnn: 8, tensorrt: 8, python: ['3.7', '3.10'],
     linux: [sm37, sm50, sm52, sm60, sm61, sm70, sm75, sm80, ptx37], windows: [sm37, sm50, sm52, sm60, sm61, sm70, sm75, sm80, ptx37],
     sources: ['package:onnxruntime-gpu==1.12.1', 'microsoft/onnxruntime@881d9389b3bb:docs/execution-providers/CUDA-ExecutionProvider.md']}
  - {since: '1.13', versions: [1.13.1, 1.14.0, 1.14.1], built_with_cuda: '11.6', cudnn: 8, tensorrt: 8, python: ['3.7', '3.10'],
     linux: [sm37, sm50, sm52, sm60, sm61, sm70, sm75, sm80, ptx37], windows: [sm37, sm50, sm52, sm60, sm61, sm70, sm75, sm80, ptx37],
     sources: ['package:onnxruntime-gpu==1.13.1', 'package:onnxruntime-gpu==1.14.1', 'microsoft/onnxruntime@881d9389b3bb:docs/execution-providers/CUDA-ExecutionProvider.md']}
  - {since: '1.15', versions: [1.15.0, 1.15.1, 1.16.0, 1.16.3], built_with_cuda: '11.8', cudnn: 8, tensorrt: 8, python: ['3.8', '3.11'],
     linux: [sm52, sm60, sm61, sm70, sm75, sm80, ptx52], windows: [sm52, sm60, sm61, sm70, sm75, sm80, ptx52],
     sources: ['package:onnxruntime-gpu==1.15.1', 'package:onnxruntime-gpu==1.16.3']}
  - {since: '1.17', versions: [1.17.0, 1.17.1], built_with_cuda: '11.8', cudnn: 8, tensorrt: 8, python: ['3.8', '3.12'],
     linux: [sm52, sm60, sm61, sm70, sm75, sm80, ptx52], windows: [sm52, sm60, sm61, sm70, sm75, sm80, ptx52],
     sources: ['package:onnxruntime-gpu==1.17.1']}
  - {since: '1.18', versions: [1.18.0, 1.18.1], built_with_cuda: '11.8', cudnn: 8, tensorrt: 10, python: ['3.8', '3.12'],
     linux: [sm52, sm60, sm61, sm70, sm75, sm80, ptx52], windows: [sm52, sm60, sm61, sm70, sm75, sm80, ptx52],
     sources: ['package:onnxruntime-gpu==1.18.0', 'package:onnxruntime-gpu==1.18.1']}
  - {since: '1.19', versions: [1.19.0, 1.19.2], built_with_cuda: '12.2', cudnn: 9, tensorrt: 10, python: ['3.8', '3.12'],
     linux: [sm52, sm60, sm61, sm70, sm75, sm80, ptx52], windows: [sm52, sm60, sm61, sm70, sm75, sm80, ptx52],
     sources: ['package:onnxruntime-gpu==1.19.0', 'package:onnxruntime-gpu==1.19.2']}
  - {since: '1.20', versions: [1.20.0, 1.20.2], built_with_cuda: '12.2', cudnn: 9, tensorrt: 10, python: ['3.10', '3.13'],
     linux: [sm52, sm60, sm61, sm70, sm75, sm80, ptx52], windows: [sm52, sm60, sm61, sm70, sm75, sm80, ptx52],
     sources: ['package:onnxruntime-gpu==1.20.0', 'package:onnxruntime-gpu==1.20.2']}
  - {since: '1.21', versions: [1.21.0, 1.21.1, 1.22.0], built_with_cuda: '12.2', cudnn: 9, tensorrt: 10, python: ['3.10', '3.13'],
     linux: [sm60, sm70, sm75, sm80, sm86, sm90, ptx90], windows: [sm52, sm61, sm75, sm86, sm89, ptx90],
     sources: ['package:onnxruntime-gpu==1.21.0', 'package:onnxruntime-gpu==1.21.1', 'package:onnxruntime-gpu==1.22.0']}
  - {since: '1.23', versions: [1.23.0], built_with_cuda: '12.2', cudnn: 9, tensorrt: 10, python: ['3.10', '3.13'],
     linux: [sm60, sm70, sm75, sm80, sm86, sm90a, ptx90a], windows: [sm52, sm61, sm75, sm86, sm89, ptx90a],
     sources: ['package:onnxruntime-gpu==1.23.0']}
  - {since: 1.23.1, versions: [], built_with_cuda: '12.2', cudnn: 9, tensorrt: 10, python: ['3.10', '3.13'],
     sources: ['package:onnxruntime==1.23.1']}
  - {since: 1.23.2, versions: [1.23.2], built_with_cuda: '12.2', cudnn: 9, tensorrt: 10, python: ['3.10', '3.13'],
     linux: [sm60, sm70, sm75, sm80, sm86, sm90a, ptx90], windows: [sm52, sm61, sm75, sm86, sm89, ptx90],
     sources: ['package:onnxruntime-gpu==1.23.2']}
  - {since: '1.24', versions: [1.24.1, 1.24.4, 1.25.0, 1.25.1, 1.26.0], built_with_cuda: '12.8', cudnn: 9, tensorrt: 10, python: ['3.11', '3.14'],
     linux: [sm60, sm70, sm75, sm80, sm86, sm90a, ptx90], windows: [sm52, sm61, sm75, sm86, sm89, ptx90],
     sources: ['package:onnxruntime-gpu==1.24.1', 'package:onnxruntime-gpu==1.24.4', 'package:onnxruntime-gpu==1.25.1', 'package:onnxruntime-gpu==1.26.0']}
  - {since: '1.27', versions: [1.27.0], built_with_cuda: '13.0', cudnn: 9, tensorrt: 10, python: ['3.11', '3.14'],
     linux: [sm75, sm80, sm86, sm89, sm90a, sm100a, sm120a, ptx120], windows: [sm75, sm80, sm86, sm89, sm90a, sm100a, sm120a, ptx120],
     sources: ['package:onnxruntime-gpu==1.27.0']}
  - {since: '1.28', versions: [1.28.0], built_with_cuda: '13.0', tensorrt: 10, python: ['3.11', '3.14'],
     linux: [sm75, sm80, sm86, sm89, sm90a, sm100a, sm120a, ptx120], windows: [sm75, sm80, sm86, sm89, sm90a, sm100a, sm120a, ptx120],
     sources: ['package:onnxruntime-gpu==1.28.0']}
  - {since: '1.29', versions: [1.29.0], built_with_cuda: '13.0', tensorrt: 10, python: ['3.11', '3.14'],
     linux: [sm75, sm80, sm86, sm89, sm90a, sm120a], windows: [sm75, sm80, sm86, sm89, sm120a], arm: [sm89, sm90a, sm120a, sm121a],
     sources: ['package:onnxruntime-gpu==1.29.0']}
  - {since: '1.30', versions: [1.30.0, 1.31.0, 1.31.1], built_with_cuda: '13.0', tensorrt: 10, python: ['3.11', '3.14'],
     linux: [sm75, sm80, sm86, sm89, sm90a, sm120a], windows: [sm75, sm80, sm86, sm89, sm90a, sm120a], arm: [sm89, sm90a, sm120a, sm121a],
     sources: ['package:onnxruntime-gpu==1.30.0', 'package:onnxruntime-gpu==1.31.0', 'package:onnxruntime-gpu==1.31.1']}
  - {since: '1.32', versions: [1.32.0], built_with_cuda: '13.0', tensorrt: 10, python: ['3.11', '3.14'],
     linux: [sm75, sm80, sm86, sm89, sm90a, sm120a], windows: [sm75, sm80, sm86, sm89, sm120a], arm: [sm87, sm89, sm90a, sm100f, sm110a, sm120f],
     sources: ['package:onnxruntime-gpu==1.32.0']}

# What Microsoft has deleted of onnxruntime-gpu from PyPI, to make room. A patch release that `onnxruntime_gpu` does not
# list is not there either.
onnxruntime_removals:
  - {oldest: '1.0', newest: '1.9', sources: ['https://github.com/microsoft/onnxruntime/issues/20737']}
  - {oldest: '1.10', newest: '1.10', sources: ['https://github.com/microsoft/onnxruntime/issues/22747']}
  - {oldest: 1.20.1, newest: 1.20.1, sources: ['https://github.com/wilbowes/EchoMuse/pull/131']}

# Microsoft's wheels for another CUDA than that of PyPI's. Each is on the index for its CUDA.
onnxruntime_other_builds:
  - {versions: ['1.17', 1.18.0], cuda: 12, cudnn: 8, sources: ['https://onnxruntime.ai/docs/execution-providers/CUDA-ExecutionProvider', 'https://github.com/microsoft/onnxruntime/issues/19356']}
  - {versions: [1.18.1], cuda: 12, cudnn: 9, sources: ['https://onnxruntime.ai/docs/execution-providers/CUDA-ExecutionProvider', 'https://github.com/microsoft/onnxruntime/issues/20829']}
  - {versions: ['1.19', '1.20'], cuda: 11, cudnn: 8, sources: ['https://onnxruntime.ai/docs/execution-providers/CUDA-ExecutionProvider', 'https://github.com/microsoft/onnxruntime/issues/21965']}
  - {versions: [1.26.0], cuda: 13, cudnn: 9, sources: ['https://github.com/microsoft/onnxruntime/issues/27944']}

# From `since` up to the next entry.
modelopt:
  - {since: '0.19', python: '>=3.8,<3.13',
     sources: ['package:nvidia-modelopt==0.21.1']}
  - {since: '0.23', python: '>=3.9,<3.13', oldest_cuda: 12, oldest_tensorrt: 10,
     sources: ['NVIDIA/Model-Optimizer@0.23.0:setup.py', 'NVIDIA/Model-Optimizer:CHANGELOG.rst']}
  - {since: '0.31', python: '>=3.10,<3.13', oldest_cuda: 12, oldest_tensorrt: 10,
     sources: ['NVIDIA/Model-Optimizer@0.31.0:setup.py', 'NVIDIA/Model-Optimizer@0.31.0:docs/source/getting_started/_installation_for_Linux.rst']}
  - {since: '0.43', python: '>=3.10,<3.14', oldest_cuda: 12, oldest_tensorrt: 10,
     sources: ['NVIDIA/Model-Optimizer@0.43.0:pyproject.toml', 'NVIDIA/Model-Optimizer@0.43.0:docs/source/getting_started/_installation_for_Linux.rst']}
  - {since: '0.44', python: '>=3.10,<3.15', oldest_cuda: 12, oldest_tensorrt: 10,
     sources: ['NVIDIA/Model-Optimizer@0.44.0:pyproject.toml', 'NVIDIA/Model-Optimizer@0.44.0:docs/source/getting_started/_installation_for_Linux.rst']}
  - {since: '0.49', python: '>=3.11,<3.15', oldest_cuda: 12, oldest_tensorrt: 10,
     sources: ['package:nvidia-modelopt==0.49.0']}

# Each release with the ONNX Runtime releases that it asks for on some platform and Python.
modelopt_releases:
  - {version: '0.23', date: '2025-01-29', onnx: 'any', onnxruntime: ['1.18', '1.20'],
     sources: ['NVIDIA/Model-Optimizer@0.23.0:setup.py']}
  - {version: '0.25', date: '2025-03-03', onnx: 'any', onnxruntime: ['1.18', '1.20'],
     sources: ['NVIDIA/Model-Optimizer@0.25.0:setup.py']}
  - {version: '0.27', date: '2025-04-03', onnx: 'any', onnxruntime: ['1.18', '1.20'],
     sources: ['NVIDIA/Model-Optimizer@0.27.0:setup.py']}
  - {version: '0.29', date: '2025-05-09', onnx: 'any', onnxruntime: ['1.18', '1.20'],
     sources: ['NVIDIA/Model-Optimizer@0.29.0:setup.py']}
  - {version: '0.31', date: '2025-06-05', onnx: '>=1.18.0', onnxruntime: ['1.22'],
     sources: ['NVIDIA/Model-Optimizer@0.31.0:setup.py']}
  - {version: '0.33', date: '2025-07-14', onnx: '>=1.18.0', onnxruntime: ['1.22'],
     sources: ['NVIDIA/Model-Optimizer@0.33.0:setup.py']}
  - {version: '0.35', date: '2025-09-04', onnx: '~=1.18.0', onnxruntime: ['1.22'],
     sources: ['NVIDIA/Model-Optimizer@0.35.0:setup.py']}
  - {version: '0.37', date: '2025-10-08', onnx: '~=1.19.0', onnxruntime: ['1.22'],
     sources: ['NVIDIA/Model-Optimizer@0.37.0:setup.py']}
  - {version: '0.39', date: '2025-11-13', onnx: '~=1.19.0', onnxruntime: ['1.22'],
     sources: ['NVIDIA/Model-Optimizer@0.39.0:setup.py']}
  - {version: '0.40', date: '2025-12-12', onnx: '~=1.19.0', onnxruntime: ['1.22'],
     sources: ['NVIDIA/Model-Optimizer@0.40.0:setup.py']}
  - {version: '0.41', date: '2026-01-19', onnx: '~=1.19.0', onnxruntime: ['1.22'],
     sources: ['NVIDIA/Model-Optimizer@0.41.0:setup.py']}
  - {version: '0.42', date: '2026-03-06', onnx: '~=1.19.0', onnxruntime: ['1.22'],
     sources: ['NVIDIA/Model-Optimizer@0.42.0:setup.py']}
  - {version: '0.43', date: '2026-04-13', onnx: '~=1.19.0', onnxruntime: ['1.22', '1.24'],
     sources: ['NVIDIA/Model-Optimizer@0.43.0:pyproject.toml']}
  - {version: '0.44', date: '2026-05-13', onnx: '~=1.21.0', onnxruntime: ['1.22', '1.24'],
     sources: ['NVIDIA/Model-Optimizer@0.44.0:pyproject.toml']}
  - {version: '0.45', date: '2026-07-03', onnx: '~=1.21.0', onnxruntime: ['1.22', '1.24'],
     sources: ['NVIDIA/Model-Optimizer@0.45.0:pyproject.toml']}
  - {version: '0.46', date: '2026-08-15', onnx: '~=1.21.0', onnxruntime: ['1.22', '1.24'],
     sources: ['NVIDIA/Model-Optimizer@0.46.0:pyproject.toml']}
  - {version: '0.47', onnx: '~=1.21.0', onnxruntime: ['1.22', '1.24'],
     sources: ['package:nvidia-modelopt==0.47.1']}
  - {version: '0.48', onnx: '~=1.21.0', onnxruntime: ['1.22', '1.24', '1.29', '1.30'],
     sources: ['package:nvidia-modelopt==0.48.1']}
  - {version: '0.49', onnx: '~=1.21.0', onnxruntime: ['1.24', '1.29', '1.30'],
     sources: ['package:nvidia-modelopt==0.49.0']}

# `verified: false`: the contents are those of NVIDIA's other images of the same month, or of users' reports.
bases:
  - {image: 'nvcr.io/nvidia/tensorrt:22.04-py3', tensorrt: 8.2.4.2, cuda: 11.6.2, python: '3.8',
     sources: ['NVIDIA/trt-samples-for-hackathon-cn@75ef34e2:cookbook/README.md']}
  - {image: 'nvcr.io/nvidia/tensorrt:22.07-py3', tensorrt: 8.4.1, cuda: '11.7', python: '3.8',
     sources: ['NVIDIA/trt-samples-for-hackathon-cn@75ef34e2:cookbook/README.md']}
  - {image: 'nvcr.io/nvidia/tensorrt:22.08-py3', tensorrt: '8.4', cuda: '11.7', python: '3.8',
     sources: ['NVIDIA/trt-samples-for-hackathon-cn@ce49a218:cookbook/README.md']}
  - {image: 'nvcr.io/nvidia/tensorrt:22.09-py3', tensorrt: 8.5.0.12, cuda: 11.8.0, python: '3.8',
     sources: ['NVIDIA/trt-samples-for-hackathon-cn@f5113455:cookbook/README.md']}
  - {image: 'nvcr.io/nvidia/tensorrt:22.12-py3', tensorrt: 8.5.1, cuda: '11.8', python: '3.8', verified: false,
     sources: ['https://github.com/NVIDIA/TensorRT/issues/2389', 'https://docs.nvidia.com/deeplearning/frameworks/paddle-paddle-release-notes/rel-22-10.html']}
  - {image: 'nvcr.io/nvidia/tensorrt:23.03-py3', tensorrt: 8.5.3, cuda: 12.1.0, python: '3.8',
     sources: ['NVIDIA/trt-samples-for-hackathon-cn@2fbb6d8e:cookbook/README.md']}
  - {image: 'nvcr.io/nvidia/tensorrt:23.06-py3', tensorrt: 8.6.1.6, cuda: 12.1.1, python: '3.10',
     sources: ['NVIDIA/trt-samples-for-hackathon-cn@2b88a490:cookbook/README.md']}
  - {image: 'nvcr.io/nvidia/tensorrt:24.08-py3', tensorrt: 10.3.0.26, cuda: '12.6', python: '3.10', verified: false,
     sources: ['NVIDIA/trt-samples-for-hackathon-cn@3dc4743c:cookbook/README.md']}
  - {image: 'nvcr.io/nvidia/tensorrt:25.03-py3', tensorrt: 10.9.0.34, cuda: 12.8.1, python: '3.12', verified: false,
     sources: ['triton-inference-server/server@0ad8b9f84adf:docs/introduction/compatibility.md']}
  - {image: 'nvcr.io/nvidia/tensorrt:25.06-py3', tensorrt: 10.11.0.33, cuda: 12.9.1, python: '3.12', verified: false,
     sources: ['NVIDIA/trt-samples-for-hackathon-cn@9a88e268:cookbook/README.md', 'https://github.com/NVIDIA/Model-Optimizer/tree/0.46.0']}
  - {image: 'nvcr.io/nvidia/tensorrt:26.01-py3', tensorrt: 10.14.1.48, cuda: 13.1.1, python: '3.12', verified: false,
     sources: ['NVIDIA/trt-samples-for-hackathon-cn@02ed7b10:cookbook/README.md', 'https://github.com/NVIDIA/Model-Optimizer/tree/0.43.0']}
  - {image: 'nvcr.io/nvidia/tensorrt:26.02-py3', tensorrt: 10.15.1.26, cuda: 13.1.1, python: '3.12', verified: false,
     sources: ['NVIDIA/trt-samples-for-hackathon-cn@02ed7b10:cookbook/README.md', 'https://github.com/NVIDIA/Model-Optimizer/tree/0.46.0']}
  - {image: 'nvcr.io/nvidia/tensorrt:26.03-py3', tensorrt: 10.16.0.72, cuda: 13.2.0, python: '3.12', verified: false,
     sources: ['NVIDIA/trt-samples-for-hackathon-cn@02ed7b10:cookbook/README.md']}
  - {image: 'nvcr.io/nvidia/tensorrt:26.05-py3', tensorrt: 10.16.1.11, cuda: 13.2.1, python: '3.12', verified: false,
     sources: ['NVIDIA/trt-samples-for-hackathon-cn@9a88e268:cookbook/README.md', 'https://github.com/NVIDIA/Model-Optimizer/tree/0.46.0']}
  - {image: 'nvcr.io/nvidia/tensorrt:26.10-py3', tensorrt: 11.4.0, cuda: '13.4', python: '3.12', verified: false,
     sources: ['https://docs.nvidia.com/deeplearning/triton-inference-server/release-notes/rel-26-10.html']}
