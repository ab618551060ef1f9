name: restest
description: Test a REST API from its OpenAPI document
branding:
  icon: check-circle
  color: green

inputs:
  spec:
    description: The OpenAPI document, as a file or an address
    required: true
  url:
    description: Where the API is. Without it, the document says
    default: ""
  budget:
    description: How long to test
    default: 60s
  auth:
    description: A key, as `--auth` takes it. Give a secret
    default: ""
  args:
    description: Further options of `restest run`, written as in an argument file. No shell reads them
    default: ""
  out:
    description: The directory of the reports
    default: restest-out
  artifact:
    description: The name to keep the reports under. Empty keeps none
    default: restest
  binary:
    description: A restest to use. Without it, the action builds its own version, and caches that
    default: ""

outputs:
  exit-code:
    description: The exit code of `restest run`
    value: ${{ steps.test.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: build
      if: inputs.binary == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action/identify"'
    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.build.outputs.folder }}
        key: ${{ steps.build.outputs.key }}
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        FOLDER: ${{ steps.build.outputs.folder }}
      run: '"$GITHUB_ACTION_PATH/.ci/action/install"'
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.build.outputs.folder }}
        key: ${{ steps.build.outputs.key }}
    - id: test
      shell: bash
      env:
        FOLDER: ${{ steps.build.outputs.folder }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_SPEC: ${{ inputs.spec }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_AUTH: ${{ inputs.auth }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUT: ${{ inputs.out }}
      run: '"$GITHUB_ACTION_PATH/.ci/action/test"'
    - if: ${{ !cancelled() && inputs.artifact != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
        if-no-files-found: ignore
