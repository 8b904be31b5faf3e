version: "2"
run:
  build-tags: [gpt2]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [armor]
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|print|println)$
          msg: the core prints nothing
    depguard:
      rules:
        core:
          files: ["**/shared/**", "!**/gpt2_test.go"]
          deny:
            - {pkg: lmcipher/native, desc: imports point from native to shared}
            - {pkg: lmcipher/wasm, desc: imports point from wasm to shared}
            - {pkg: lmcipher/shaders, desc: the core runs on the CPU}
        pure:
          files: ["**/shared/**", "!$test"]
          deny:
            - {pkg: os, desc: the core opens no files}
            - {pkg: log, desc: the core prints nothing}
            - {pkg: github.com/golang/glog, desc: the core prints nothing}
        offline:
          files: ["**/shared/**", "!**/shared/endpoint/*.go", "!$test"]
          deny:
            - {pkg: net, desc: the core uses no network}
        endpoint:
          files: ["**/shared/endpoint/*.go", "!$test"]
          deny:
            - {pkg: net$, desc: the endpoint is a handler and opens no connection}
        native:
          files: ["**/native/**"]
          deny:
            - {pkg: lmcipher/wasm, desc: native and wasm never import each other}
        wasm:
          files: ["**/wasm/**"]
          deny:
            - {pkg: lmcipher/native, desc: native and wasm never import each other}
        leaves:
          files: ["**/shared/kernel/*.go", "**/shared/envelope/*.go", "!$test"]
          deny:
            - {pkg: lmcipher/, desc: kernel and envelope import nothing of ours}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: (^|/)native/|_test\.go$, linters: [forbidigo]}
      # The assembly generator is written in avo's instruction language.
      - {path: asmgen/, text: dot.imports}
formatters:
  enable: [gofmt]
