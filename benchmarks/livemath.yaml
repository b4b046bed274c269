about: LiveMathematicianBench, with its choices shuffled.
loader: wikiskill.suites.livemath:livemath
get: 'Run: hf download LiveMathematicianBench/LiveMathematicianBench --repo-type dataset --local-dir DIR.'
settings:
  instruction: Choose the correct option, and answer with its letter.
  grader: exact
