"""The card's ordering rules: where each is in the RTL, and a whole-card test that needs it.

As a program, it joins the RTL into one file in which every rule is removable. One model then serves
for all: STRATA_WITHOUT=N in its environment takes the Nth rule out.
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple


class Rule(NamedTuple):
    test: str
    file: str
    right: str  # a condition, which stands once in the file
    wrong: str  # what it is without the rule


SEGMENTER, SENDER, GATE = "nic_segmenter.sv", "nic_sender.sv", "nic_order_gate.sv"
SEQUENCER = "nic_sequencer.sv"
HOLDS_BACK = "(tags_q & OrderUnordered) == '0"
RULES = {
    "ROI: strict waits": Rule(
        "order_initiator_strict_follows_strict", GATE, "packet_i.awaits_ordered", "1'b0"
    ),
    "ROI: relaxed holds back": Rule(
        "order_initiator_strict_follows_relaxed", SEGMENTER, HOLDS_BACK, "is_strict(tags_q)"
    ),
    "ROI: unordered holds back nothing": Rule(
        "order_initiator_strict_passes_unordered", SEGMENTER, HOLDS_BACK, "1'b1"
    ),
    "ROI: relaxed waits for nothing": Rule(
        "order_initiator_relaxed_passes_strict",
        SEGMENTER,
        "is_first_q && is_strict(tags_q)",
        "is_first_q && (tags_q & OrderUnordered) == '0",
    ),
    "ROI: unordered waits for nothing": Rule(
        "order_initiator_unordered_passes_strict",
        SEGMENTER,
        "(tags & (OrderRelaxed | OrderUnordered)) == '0",
        "(tags & OrderRelaxed) == '0",
    ),
    "ROI: a signal is strict": Rule(
        "order_initiator_signal_follows_other_channels", SEGMENTER, "OrderStrict", "tags_q"
    ),
    "ROT: the initiator sends a mark": Rule(
        "order_target_strict_follows_relaxed", SENDER, "outstanding != '0", "1'b0"
    ),
    "ROT: the target waits at a mark": Rule(
        "order_target_strict_follows_strict", SEQUENCER, "!twin_ahead[23]", "1'b1"
    ),
    "ROT: only strict ones have marks": Rule(
        "order_target_relaxed_passes_strict", SEGMENTER, "is_strict(new_tags)", "1'b1"
    ),
    "ROT: a signal has a mark": Rule(
        "order_target_signal_follows_other_channels",
        SEGMENTER,
        "has_mode(service.mode, QueueTargetOrder)",
        "1'b0",
    ),
    "ROT: nothing follows a failed twin": Rule(
        "order_target_stops_at_a_failed_twin",
        SENDER,
        "packet_q.notes_twin && is_member && membership.twin",
        "1'b0",
    ),
    "ROL: a channel keeps its order": Rule(
        "order_packet_keeps_a_channel_in_order",
        SEQUENCER,
        "packet_q.psn == state.expected_psn",
        "!ahead[23]",
    ),
    "ROL: nothing waits at the initiator": Rule(
        "order_packet_channels_are_independent",
        SEGMENTER,
        "has_mode(service.mode, QueueInitiatorOrder)",
        "1'b1",
    ),
    "ROL: a read sees earlier writes": Rule(
        "order_packet_get_sees_an_earlier_put", "nic_read_issue.sv", "overlaps_q == '0", "1'b1"
    ),
    "UNO: a put takes no PSN": Rule(
        "order_unreliable_puts_go_once_and_unanswered",
        SENDER,
        "sends_o && !packet_q.unreliable",
        "sends_o",
    ),
    "UNO: completion frees the source": Rule(
        "order_unreliable_puts_complete_when_their_source_is_free",
        SENDER,
        "ends_turn && packet_q.unreliable",
        "1'b0",
    ),
    "a fence waits for gets": Rule(
        "order_fence_follows_a_get", GATE, "packet_i.awaits_answers", "1'b0"
    ),
    "a fence waits for fetching atomics": Rule(
        "order_fence_follows_a_fetching_atomic", GATE, "packet_i.awaits_answers", "1'b0"
    ),
    "a fence waits for no put": Rule(
        "order_fence_passes_a_put",
        GATE,
        "begun.answered != finished.answered",
        "begun.ordered != finished.ordered",
    ),
    "issue order counts no gap": Rule(
        "order_completions_as_they_were_issued",
        SEGMENTER,
        "service.issue_order && completes",
        "1'b0",
    ),
    "issue order keeps within its window": Rule(
        "order_completions_as_they_were_issued",
        GATE,
        "request.effect.in_order && !packet_i.unreliable",
        "1'b0",
    ),
    "otherwise completions come as they finish": Rule(
        "order_completions_as_they_finish",
        "nic_scheduler.sv",
        "service_t'(record.flags)",
        "service_t'(record.flags | QueueIssueOrder)",
    ),
    "an ACK waits until its write is visible": Rule(
        "order_completion_follows_visibility",
        "nic_replies.sv",
        "!surplus[$bits(flushes_t)-1]",
        "1'b1",
    ),
    "a write to another memory waits": Rule(
        "order_card_memory_follows_host_memory", "nic_path_gate.sv", "path != path_q", "1'b0"
    ),
    "a completion follows data in card memory": Rule(
        "memory_completion_follows_a_gets_data", "nic_address_switch.sv", "merged[0].write", "1'b0"
    ),
    "a read of card memory sees earlier writes": Rule(
        "memory_reads_follow_writes", "nic_after_writes.sv", "!waits_i || writes_i.settled", "1'b1"
    ),
}
SWITCH = """package nic_mutants_pkg;
  int without = $c32("std::atoi(std::getenv(\\"STRATA_WITHOUT\\"))");
endpackage
"""


def with_removable_rules(name: str, text: str) -> str:
    changes: dict[str, str] = {}
    for number, rule in enumerate(RULES.values(), 1):
        if rule.file == name:
            if text.count(rule.right) != 1:
                sys.exit(
                    f"mutants.py: '{rule.right}' is not once in {name}; bring RULES up to date"
                )
            otherwise = changes.get(rule.right, f"({rule.right})")
            changes[rule.right] = (
                f"(nic_mutants_pkg::without == {number} ? ({rule.wrong}) : {otherwise})"
            )
    if not changes:
        return text
    return re.sub("|".join(map(re.escape, changes)), lambda found: changes[found[0]], text)


def main() -> None:
    result, *sources = map(Path, sys.argv[1:])
    if missing := {rule.file for rule in RULES.values()} - {source.name for source in sources}:
        sys.exit(f"mutants.py: there is no {min(missing)}; bring RULES up to date")
    texts = [with_removable_rules(source.name, source.read_text()) for source in sources]
    result.write_text(SWITCH + "".join(texts))


if __name__ == "__main__":
    main()
