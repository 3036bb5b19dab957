// Keeps every queue's place in its ring, and gives queues with work a turn each, in the order that
// they asked. A queue that found a channel full is parked until the sender says that room was made.
// Doorbells, reports and grants share one stage, which handles one of them in each cycle.
module nic_scheduler
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,
    input logic   pause_i,  // start no turn

    input  logic      doorbell_valid_i,
    output logic      doorbell_ready_o,
    input  doorbell_t doorbell_i,

    input  logic    report_valid_i,
    output logic    report_ready_o,
    input  report_t report_i,

    output logic   grant_valid_o,
    input  logic   grant_ready_i,
    output grant_t grant_o,

    output logic  push_valid_o,
    input  logic  push_ready_i,
    output push_t push_o,

    output logic contended_o,  // more than one turn is under way

    output queue_setup_t inspected_setup_o,
    output queue_state_t inspected_state_o,
    output events_t      events_o,
    output logic         quiet_o,
    output logic         idle_o
);
  localparam int unsigned PushBits = $clog2(DoorbellPushLines);

  typedef enum logic [1:0] {
    Nothing,
    Report,
    Grant,
    Doorbell
  } event_e;

  // ---- Choose an event. A grant starts only when there is room for it, so the stage never stalls.
  event_e chosen, event_q;
  queue_t chosen_queue, queue_q, listed[2];
  logic [1:0] listed_valid, listed_ready;
  logic waiting, may_grant, list, load;

  assign may_grant = !pause_i && !grant_valid_o && event_q != Grant;
  assign chosen = report_valid_i ? Report : waiting && may_grant ? Grant :
      doorbell_valid_i ? Doorbell : Nothing;
  assign chosen_queue = chosen == Report ? report_i.queue_id :
      chosen == Grant ? listed[list] : doorbell_i.queue_id;
  assign load = chosen != Nothing && !setup_i.busy;
  assign report_ready_o = !setup_i.busy;
  assign doorbell_ready_o = !setup_i.busy && !report_valid_i && !(waiting && may_grant);

  nic_arbiter #(
      .Inputs(2)
  ) u_lists (
      .clk_i,
      .rst_i,
      .valid_i (listed_valid),
      .ready_o (listed_ready),
      .valid_o (waiting),
      .ready_i (may_grant && !report_valid_i && !setup_i.busy),
      .choice_o(list),
      .last_i  (1'b1)
  );

  doorbell_t doorbell_q;
  report_t report_q;

  always_ff @(posedge clk_i) begin
    if (!setup_i.busy) begin
      event_q <= chosen;
      queue_q <= chosen_queue;
      if (doorbell_valid_i) doorbell_q <= doorbell_i;
      if (report_valid_i) report_q <= report_i;
    end
    if (rst_i) event_q <= Nothing;
  end

  // ---- Apply it
  queue_config_t record;
  queue_setup_t opened, queue;
  queue_state_t state, state_d;
  event_e current;

  assign record = queue_config_t'(setup_i.record);
  assign opened = '{
          ring_order: record.ring_order[3:0],
          epoch: record.epoch,
          domain: record.domain,
          service: nic_options_pkg::HasOrdering ? service_t'(record.flags) : '0,
          memory: record.memory[63:12]
      };
  assign current = setup_i.busy ? Nothing : event_q;
  assign inspected_setup_o = queue;
  assign inspected_state_o = state;

  nic_setup_table #(
      .T(queue_setup_t),
      .Depth(Queues)
  ) u_setups (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandSetQueue)),
      .set_entry_i(opened),
      .load_i(load),
      .index_i(chosen_queue),
      .entry_o(queue)
  );

  nic_state_table #(
      .T(queue_state_t),
      .Depth(Queues)
  ) u_states (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandSetQueue)),
      .set_entry_i('0),
      .load_i(load),
      .index_i(chosen_queue),
      .entry_o(state),
      .write_i(current != Nothing),
      .write_index_i(queue_q),
      .write_entry_i(state_d)
  );

  position_t backlog;
  logic [PushBits-1:0] pushed;  // granules, with any padding before the descriptor
  logic is_open, is_rung, rings, pushes, grants, ends_turn, enlists, parks;

  assign is_open = queue.ring_order != '0;
  assign backlog = doorbell_q.tail - state.next.position;
  assign pushed = backlog[PushBits-1:0];
  assign is_rung = current == Doorbell && !doorbell_q.push;
  assign rings = is_rung && is_open && backlog <= position_t'(1) << queue.ring_order;
  assign pushes = current == Doorbell && doorbell_q.push && is_open && state.phase == QueueIdle &&
      pushed != '0 && pushed < PushBits'(8) && !push_valid_o && !pause_i &&
      !is_strided(doorbell_q.line[7:0]);
  assign grants = current == Grant && state.phase == QueueWaiting;
  assign ends_turn = current == Report && report_q.ends_turn && report_q.epoch == queue.epoch &&
      state.phase == QueueRunning;

  always_comb begin
    state_d = state;
    enlists = 1'b0;
    parks   = 1'b0;
    if (rings) begin
      state_d.tail = doorbell_q.tail;
      enlists = state.phase == QueueIdle && doorbell_q.tail != state.next.position;
    end
    if (pushes) state_d.tail = state.next.position + position_t'(pushed);
    if (pushes || grants) state_d.phase = QueueRunning;
    if (ends_turn) begin
      if (report_q.moved) state_d.next = report_q.resume;
      state_d.phase = report_q.error != ErrorNone ? QueueStopped : QueueIdle;
      parks = report_q.parks;
      enlists = report_q.error == ErrorNone && !parks && state_d.next.position != state.tail;
    end
    if (enlists || parks) state_d.phase = QueueWaiting;
  end

  turn_t turn;
  assign turn = '{
          pushed: event_q == Doorbell,
          queue_id: queue_q,
          epoch: queue.epoch,
          domain: queue.domain,
          service: queue.service
      };

  always_ff @(posedge clk_i) begin
    if (grant_ready_i) grant_valid_o <= 1'b0;
    if (push_ready_i) push_valid_o <= 1'b0;
    if (grants) grant_valid_o <= 1'b1;
    if (pushes) push_valid_o <= 1'b1;
    if (current == Grant) begin
      grant_o <= '{
          turn: turn,
          start: state.next,
          tail: state.tail,
          ring_order: queue.ring_order,
          memory: queue.memory
      };
    end
    if (current == Doorbell && !push_valid_o) begin
      push_o <= '{
          turn: turn,
          tail: state.next.position + position_t'(pushed),
          line: doorbell_q.line
      };
    end
    if (rst_i) begin
      grant_valid_o <= 1'b0;
      push_valid_o  <= 1'b0;
    end
  end

  // The stages that follow hold fewer than 32 turns.
  logic [5:0] turns_q;
  logic began_q, ended_q;

  always_ff @(posedge clk_i) begin
    began_q <= pushes || grants;
    ended_q <= current == Report && report_q.ends_turn;
    turns_q <= turns_q + 6'(began_q) - 6'(ended_q);
    if (rst_i) {began_q, ended_q, turns_q} <= '0;
  end

  assign contended_o = turns_q > 6'd1;

  // List 0 is the queues that can run, and list 1 the parked ones.
  logic [1:0] adds, releases, list_idle, unused_holds;
  assign adds = {parks, enlists};
  assign releases = {current == Report && report_q.wake, 1'b1};

  for (genvar i = 0; i < 2; i++) begin : gen_list
    nic_worklist #(
        .Depth(Queues)
    ) u_list (
        .clk_i,
        .rst_i,
        .setup_i,
        .add_i(adds[i]),
        .index_i(queue_q),
        .release_i(releases[i]),
        .valid_o(listed_valid[i]),
        .ready_i(listed_ready[i]),
        .index_o(listed[i]),
        .holds_o(unused_holds[i]),
        .idle_o(list_idle[i])
    );
  end

  always_comb begin
    events_o = '0;
    events_o[CounterDoorbells] = is_rung;
    events_o[CounterBadDoorbells] = is_rung && !rings;
    events_o[CounterPushes] = pushes;
    events_o[CounterParkings] = parks;
  end

  // Doorbells start no DMA, so a stream of them must not hold up a drain.
  assign quiet_o = event_q != Grant && !grant_valid_o && !push_valid_o;
  assign idle_o  = quiet_o && event_q == Nothing && &list_idle;

  logic unused;
  assign unused = ^{record, report_q, doorbell_q.queue_id};
endmodule
