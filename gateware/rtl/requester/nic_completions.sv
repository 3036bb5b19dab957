// Counts each queue's completions and tells the host. A receipt is written at once. A queue whose
// status has changed joins a list that is written out at most every Interval cycles, so a lone
// completion waits for nothing and a stream of them costs few writes.
//
// A descriptor that is counted in issue order only marks its place. The stage then stays with its
// queue, and counts marked places from the oldest on, one in two cycles.
module nic_completions
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
#(
    parameter int unsigned Interval = 32
) (
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,

    input  logic    report_valid_i,
    output logic    report_ready_o,
    input  report_t report_i,

    input  logic     outcome_valid_i,
    output logic     outcome_ready_o,
    input  outcome_t outcome_i,
    input  line_t    line_i,       // of the latest outcome that has one,
    output logic     line_used_o,  // until this

    output logic   finished_valid_o,
    output queue_t finished_queue_o,
    output tally_t finished_o,

    input  logic arm_valid_i,
    output logic arm_ready_o,
    input  arm_t arm_i,

    input logic pause_i,  // write no status

    output logic         dma_valid_o,
    input  logic         dma_ready_i,
    output dma_request_t dma_o,

    output status_state_t inspected_o,
    output events_t       events_o,
    output logic          quiet_o,
    output logic          idle_o
);
  typedef enum logic [2:0] {
    Outcome,
    Publish,
    Arm,
    Report,
    Look,  // at the oldest place
    Count  // it, if it is marked
  } event_e;

  typedef struct packed {
    logic         notify;
    logic         has_line;
    logic [59:0]  granule;
    logic [127:0] data;
  } notice_t;

  // ---- Choose an event. Reports go first: a pushed descriptor's report does not list its queue,
  // and relies on the completion coming after it. An event that may write starts only when there is
  // room for that, so the stage never waits for the bus, and neither does a host that arms a queue.
  event_e chosen, event_q;
  queue_t changed, chosen_queue, queue_q;
  logic [1:0] choice;
  logic [2:0] notices_q;
  logic changed_valid, changed_ready, outcome_ready, other_valid, stage_ready, held_q, acts, load;
  logic has_room, may_publish, unused_ready, stays_q, is_marked;

  assign has_room = notices_q < 3'd3;
  assign may_publish = has_room && !pause_i;
  assign outcome_ready_o = outcome_ready && has_room;

  nic_arbiter #(
      .Inputs(3)
  ) u_events (
      .clk_i,
      .rst_i,
      .valid_i ({arm_valid_i, changed_valid && may_publish, outcome_valid_i && has_room}),
      .ready_o ({arm_ready_o, changed_ready, outcome_ready}),
      .valid_o (other_valid),
      .ready_i (stage_ready && !report_valid_i),
      .choice_o(choice),
      .last_i  (1'b1)
  );

  assign chosen = report_valid_i ? Report : event_e'(3'(choice));
  assign chosen_queue = chosen == Report ? report_i.queue_id : chosen == Arm ? arm_i.queue_id :
      chosen == Publish ? changed : outcome_i.queue_id;
  assign stage_ready = !setup_i.busy && !stays_q;
  assign report_ready_o = stage_ready;
  assign load = stage_ready && (report_valid_i || other_valid);
  assign acts = held_q && !setup_i.busy;

  report_t report_q;
  outcome_t outcome_q;
  logic [31:0] seen_q;

  always_ff @(posedge clk_i) begin
    if (stage_ready) held_q <= load;
    if (load) begin
      event_q <= chosen;
      queue_q <= chosen_queue;
      report_q <= report_i;
      outcome_q <= outcome_i;
      seen_q <= arm_i.seen;
      stays_q <= HasOrdering && chosen == Outcome && outcome_i.effect.in_order;
    end
    if (acts && stays_q) begin
      event_q <= event_q == Look && is_marked ? Count : Look;
      stays_q <= event_q != Look || is_marked;
    end
    if (setup_i.busy && event_q == Count) event_q <= Look;  // the queue may be reset
    if (rst_i) {held_q, stays_q} <= '0;
  end

  // ---- Apply it
  queue_config_t record;
  status_setup_t queue;
  status_state_t state, state_d;

  assign record = queue_config_t'(setup_i.record);
  assign inspected_o = state;

  nic_setup_table #(
      .T(status_setup_t),
      .Depth(Queues)
  ) u_setups (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandSetQueue)),
      .set_entry_i({record.ring_order[3:0] != '0, record.epoch, record.memory[63:12]}),
      .load_i(load),
      .index_i(chosen_queue),
      .entry_o(queue)
  );

  nic_state_table #(
      .T(status_state_t),
      .Depth(Queues)
  ) u_states (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandSetQueue)),
      .set_entry_i('0),
      .load_i(load),
      .index_i(chosen_queue),
      .entry_o(state),
      .write_i(acts && queue.open),
      .write_index_i(queue_q),
      .write_entry_i(state_d)
  );

  status_t status;
  receipt_t receipt;
  notice_t notice;
  effect_t effect;
  logic [$clog2(IssueOrderWindow)-1:0] oldest_place;
  logic [$bits(report_q.unreliable)-1:0] counted;
  logic is_reported, is_retired, is_store, changes, writes, has_line;

  assign effect = outcome_q.effect;
  assign is_reported = event_q == Report && (report_q.ends_turn || report_q.loses_store) &&
      report_q.epoch == queue.epoch;
  assign is_retired = event_q == Outcome && outcome_q.retires && outcome_q.epoch == queue.epoch;
  assign is_store = HasDirectPort && effect.owner == ForStore;
  assign has_line = HasLineGets && event_q == Outcome && outcome_q.retires &&
      effect.owner == ForLine;
  assign writes = event_q == Publish || (is_retired && outcome_q.receipt != '0);
  assign oldest_place = $bits(oldest_place)'(state.completed);
  assign is_marked = state.uncounted[oldest_place];

  always_comb begin
    counted = '0;
    if (is_reported && report_q.ends_turn) counted = report_q.unreliable;
    if (is_retired && !effect.in_order) counted = $bits(counted)'(effect.completes);
    if (event_q == Count) counted = 1;
  end

  logic has_news;  // for a host that sleeps

  always_comb begin
    state_d = state;
    state_d.completed = state.completed + 32'(counted);
    has_news = counted != '0;
    changes = 1'b0;
    if (is_reported) begin
      if (report_q.ends_turn && report_q.moved) state_d.consumed = report_q.resume.position;
      if (report_q.loses_store) state_d.stored = state.stored + 1'b1;
      if (state.error == ErrorNone && report_q.error != ErrorNone) begin
        state_d.error = report_q.error;
        state_d.error_channel = report_q.channel;
      end
      has_news |= report_q.error != ErrorNone;
      changes = !report_q.pushed;
    end
    if (is_retired) begin
      if (is_store) state_d.stored = state.stored + 1'b1;
      if (HasOrdering) begin
        state_d.ordered  = state.ordered + packets_t'(effect.holds_back);
        state_d.answered = state.answered + packets_t'(outcome_q.answered);
        if (effect.in_order) state_d.uncounted[effect.place] = 1'b1;
      end
      if (outcome_q.error == ErrorLocalAccess) state_d.lost_data = 1'b1;
      if (state.error == ErrorNone && outcome_q.error != ErrorNone) begin
        state_d.error = outcome_q.error;
        state_d.error_channel = 16'(outcome_q.channel);
      end
      has_news |= is_store || outcome_q.error != ErrorNone;
    end
    if (event_q == Count) state_d.uncounted[oldest_place] = 1'b0;
    if (event_q == Arm) begin
      state_d.armed = 1'b1;
      has_news = state.completed != seen_q || state.error != ErrorNone;
    end
    changes |= has_news;
    if (has_news && state_d.armed) state_d.interrupts = 1'b1;
    if (event_q == Publish && state.interrupts) {state_d.armed, state_d.interrupts} = '0;
  end

  assign finished_valid_o = acts && queue.open && (is_retired || event_q == Count);
  assign finished_queue_o = queue_q;
  assign finished_o = '{
          ordered: state_d.ordered,
          answered: state_d.answered,
          descriptors: $bits(finished_o.descriptors)'(state_d.completed)
      };

  assign status = '{
          error_channel: state.error_channel,
          stored: state.stored,
          completed: state.completed,
          consumed: state.consumed,
          error: 8'(state.error),
          default: '0
      };
  // A receipt belongs to a get's last packet, and must not look clean if an earlier one was lost.
  error_t receipt_error;
  assign receipt_error = state.lost_data && outcome_q.error == ErrorNone ? ErrorLocalAccess :
      outcome_q.error;
  assign receipt = '{value: outcome_q.value, done: 8'd1, error: 8'(receipt_error), default: '0};

  logic [$clog2(Interval+1)-1:0] rest_q;
  logic listed, list_idle, releases, line_sent_q, sends_line, notice_sent;

  assign releases = listed && rest_q == '0;

  always_ff @(posedge clk_i) begin
    if (rest_q != '0) rest_q <= rest_q - 1'b1;
    if (releases) rest_q <= $bits(rest_q)'(Interval);
    notices_q <= notices_q + 3'(acts && queue.open && writes) - 3'(notice_sent);
    if (rst_i) begin
      rest_q <= '0;
      notices_q <= '0;
    end
  end

  nic_worklist #(
      .Depth(Queues)
  ) u_changed (
      .clk_i,
      .rst_i,
      .setup_i,
      .add_i(acts && queue.open && changes),
      .index_i(queue_q),
      .release_i(releases),
      .valid_o(changed_valid),
      .ready_i(changed_ready && may_publish),
      .index_o(changed),
      .holds_o(listed),
      .idle_o(list_idle)
  );

  nic_fifo #(
      .T(notice_t),
      .Depth(4)
  ) u_notices (
      .clk_i,
      .rst_i,
      .valid_i(acts && queue.open && writes),
      .ready_o(unused_ready),
      .item_i(event_q == Publish ? {state.interrupts, 1'b0, queue.memory, 8'd0, status} :
                                   {1'b0, has_line, queue.memory, outcome_q.receipt, receipt}),
      .valid_o(dma_valid_o),
      .ready_i(notice_sent),
      .item_o(notice)
  );

  // A line goes just before its receipt, in the same write.
  assign sends_line = notice.has_line && !line_sent_q;
  assign notice_sent = dma_valid_o && dma_ready_i && !sends_line;
  assign line_used_o = (notice_sent && notice.has_line) ||
      (acts && has_line && !(queue.open && is_retired));
  assign dma_o = '{
          write: 1'b1,
          notify: notice.notify,
          last: !sends_line,
          tag: '0,
          length: 10'(notice.has_line ? LineBytes + GranuleBytes : GranuleBytes),
          address: {notice.granule[59:4], notice.granule[3:0] - {1'b0, notice.has_line, 2'd0},
              4'h0},
          data: sends_line ? line_i : {4{notice.data}}
      };

  // A counter takes one event in a cycle.
  logic [11:0] unreported_q;

  always_ff @(posedge clk_i) begin
    if (dma_valid_o && dma_ready_i) line_sent_q <= sends_line;
    unreported_q <= unreported_q + (acts && queue.open ? 12'(counted) : '0) -
        12'(unreported_q != '0);
    if (rst_i) {line_sent_q, unreported_q} <= '0;
  end

  always_comb begin
    events_o = '0;
    events_o[CounterCompletions] = unreported_q != '0;
    events_o[CounterStatusWrites] = acts && queue.open && event_q == Publish;
  end

  assign quiet_o = !(held_q && event_q != Arm) && !dma_valid_o;
  assign idle_o  = !held_q && !dma_valid_o && !listed && list_idle && rest_q == '0 &&
      unreported_q == '0;

  logic unused;
  assign unused = ^{record, report_q, outcome_q.queue_id};
endmodule
