about: Seeded episodes of the SKILL.state software repository.
loader: wikiskill.suites.worlds.loader:simulated
options:
  episodes: 30
  steps: 50
  drift: 20
settings:
  instruction: Get every feature merged.
  agent: state
  environment: repository
