# Settings for all rulesets. Fixtures hold synthetic data only: git keeps them for good.
format: 1
main_branch: main
