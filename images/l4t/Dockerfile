# A Jetson. TensorRT belongs to the system's Python; on JetPack 4 the nvidia runtime mounts it from the board.
# Nothing is run here, so x86 builds this for arm64 with no emulator, but with Docker's containerd image store
# only on a base that is not multi-platform.
ARG BASE
FROM ${BASE}

# The host has downloaded these and checked them against the lock's hashes.
COPY packages /opt/trtmatrix
# Without OPENBLAS_CORETYPE, numpy 1.19.5 dies of an illegal instruction on JetPack 4.
ENV PYTHONPATH=/opt/trtmatrix \
    PATH=/opt/trtmatrix/bin:${PATH} \
    NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    OPENBLAS_CORETYPE=ARMV8
