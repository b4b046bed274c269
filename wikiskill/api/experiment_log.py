"""Keeps a workspace's record of its experiment, and says when its scores no longer hold."""

from collections.abc import Sequence
from dataclasses import dataclass

from wikiskill.agents.registry import agent_name
from wikiskill.api.components import Components
from wikiskill.core.record import Files
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.evaluation.experiment import Experiment, saved_experiment, saving_experiment
from wikiskill.evaluation.rollouts import Regrading
from wikiskill.evaluation.user_code import Code, code_names, code_of
from wikiskill.graders.registry import CORRECTED, TEXT_GRADERS
from wikiskill.models.limits import is_small
from wikiskill.tasks.labels import told_labels
from wikiskill.workspace.layout import Workspace


@dataclass
class ExperimentLog:
    """The experiment of one run, beside the one that the workspace last ran."""

    workspace: Workspace
    components: Components
    own_settings: Settings
    """Those that the workspace keeps. `eval` may run with others."""
    tasks: Sequence[Task] = ()

    def __post_init__(self) -> None:
        self._settings = self.components.models.settings
        self._saved = saved_experiment(self.workspace)
        has_run = self.components.models.budget.meter.calls > 0
        self._is_from_release = self._saved is None and has_run
        self._code = self._read_code()
        if self._saved:
            known = self._saved.code
            self._code = {name: known[name].continued_by(new) for name, new in self._code.items()}
        self.experiment = self._experiment(self._settings, self._code)

    def notes(self) -> list[str]:
        settings, notes = self._settings, []
        if self._is_from_release and settings.grader in CORRECTED:
            notes.append(
                f"The {settings.grader} grader has been corrected since this workspace was "
                "scored, so it is scored again, from the saved replies where there are any. "
                "`wikiskill eval --fresh` runs the agent anew."
            )
        has_small_prompt = agent_name(settings) == "single" and is_small(settings.role("model"))
        if self._is_from_release and has_small_prompt:
            notes.append("Small models now get a fairer prompt, so scores are measured again.")
        if self._saved and (changes := self._saved.changes_in(self.experiment)):
            notes.append(f"Scores are measured again, as {' and '.join(changes)} changed.")
        return notes

    def regrading(self) -> Regrading | None:
        name = self._settings.grader
        if name not in CORRECTED or name not in TEXT_GRADERS:
            return None
        if self.components.agent_type.has_environment:  # It may have given the grades itself.
            return None
        old = self._experiment(
            self._settings, self._code | {"grader": Code(name=name, digest=name)}
        )
        old = old.model_copy(update={"labels": list(told_labels(self._settings, old.labels))})
        return Regrading(old.fingerprint, self.components.runner.regrade)

    def files(self) -> Files:
        """The record to save. Code that was only given to `eval` does not replace the own."""
        code = {}
        for setting, name in code_names(self.own_settings).items():
            if self._code[setting].name == name:
                code[setting] = self._code[setting]
            else:
                code[setting] = (
                    self._saved.code[setting] if self._saved else Code(name="?", digest="")
                )
        return saving_experiment(self.workspace, self._experiment(self.own_settings, code))

    def files_after_run(self) -> Files:
        after = self._read_code()
        self._code = {
            name: code.without_outputs(after[name], self.workspace.root)
            for name, code in self._code.items()
        }
        return self.files()

    def _read_code(self) -> dict[str, Code]:
        objects, root = self.components.objects, self.workspace.root
        return {
            setting: code_of(setting, self._settings, objects, root, self._is_from_release)
            for setting in code_names(self._settings)
        }

    def _experiment(self, settings: Settings, code: dict[str, Code]) -> Experiment:
        components = self.components
        return Experiment.of(
            settings,
            components.labels,
            components.prompts,
            code,
            components.has_customer,
            self.tasks,
        )
