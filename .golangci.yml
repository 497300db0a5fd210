version: "2"
linters:
  enable: [errorlint, forcetypeassert, lll, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    lll:
      line-length: 120
    staticcheck:
      dot-import-whitelist: [github.com/gomlx/gomlx/core/graph]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Mathematics reads better without a prefix on every operation, as in GoMLX itself.
      - linters: [revive]
        text: dot-imports
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
