about: ALFWorld household games (Shridhar et al. 2021, MIT). Needs the alfworld extra.
loader: wikiskill.suites.alfworld.loader:alfworld
get: Run alfworld-download, which fills ~/.cache/alfworld.
settings:
  instruction: Do the household task.
  environment: alfworld
  concurrency: 4
