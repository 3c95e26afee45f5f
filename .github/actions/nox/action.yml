name: nox
description: Puts nox on the PATH. It takes the runner's own Python, since setup-python has none for every Jetson.

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/nox"
        "$RUNNER_TEMP/nox/bin/pip" install --quiet --constraint constraints.txt nox pyyaml uv
        echo "$RUNNER_TEMP/nox/bin" >> "$GITHUB_PATH"
