about: Seeded episodes of the SKILL.state warehouse.
loader: wikiskill.suites.worlds.loader:simulated
options:
  episodes: 30
  steps: 50
  drift: 20
settings:
  instruction: Keep the warehouse running.
  agent: state
  environment: warehouse
