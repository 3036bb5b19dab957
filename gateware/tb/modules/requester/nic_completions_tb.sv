// Reports, outcomes and armings for open, closed and earlier queues. Receipts come in order, a
// status never runs ahead and in the end is exact, and interrupts come when they are due and only
// if armed. A line comes with its receipt, and a queue in issue order counts no gap.
module nic_completions_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int ClosedQueue = UsedQueues - 1;
  localparam queue_t InOrderQueue = 1;
  localparam int Interval = 16;

  logic rst_i, report_valid_i, report_ready_o, outcome_valid_i, outcome_ready_o, arm_valid_i;
  logic arm_ready_o, pause_i, dma_valid_o, dma_ready_i, quiet_o, idle_o, moves;
  logic line_used_o, finished_valid_o, holds_line_q = 1'b0, may_offer, offers;
  line_t line_i;
  queue_t finished_queue_o;
  tally_t finished_o;
  setup_t setup_i;
  report_t report_i;
  outcome_t outcome_i;
  arm_t arm_i;
  dma_request_t dma_o;
  status_state_t inspected_o;
  events_t events_o;

  // There is room for one line.
  assign may_offer = !(holds_line_q && has_line(outcome_i));
  assign outcome_valid_i = offers && may_offer;
  assign moves = dma_valid_o && dma_ready_i && !rst_i;

  nic_completions #(.Interval(Interval)) u_dut (.*);
  tb_run #(.Rounds(80), .LeastSeen(1000)) u_run (clk_i, rst_i, idle_o, events_o);
  tb_host u_host (clk_i, setup_i);
  tb_source #(report_t) u_reports (clk_i, report_valid_i, report_ready_o, report_i);
  tb_source #(outcome_t) u_outcomes (clk_i, offers, outcome_ready_o && may_offer, outcome_i);
  tb_source #(arm_t) u_arms (clk_i, arm_valid_i, arm_ready_o, arm_i);
  tb_stall #(dma_request_t) u_bus (clk_i, dma_valid_o, dma_ready_i, dma_o);
  tb_scoreboard #(logic [192:0]) u_receipts (
      clk_i,
      moves && dma_o.last && dma_o.address[11:0] != '0,
      {dma_o.notify, dma_o.address + 64'(dma_o.length) - 64'd16,
       128'(dma_o.data >> 8 * dma_o.address[5:0])}
  );

  typedef struct packed {
    queue_config_t record;
    status_t       status;
    status_t       shown;
    logic          lost_data;
    logic          may_lag;  // in `consumed`, after a push
    int            armings;  // that no interrupt has used up
    logic          is_armed;
    logic [31:0]   armed_at;
    int            writes;
    tally_t        finished;
    tally_t        told;
    logic [31:0]   uncounted;
    logic [4:0]    next_place;
  } model_t;

  model_t queues[Queues];
  int began_at;
  logic is_still = 1'b0;  // it has been quiet during this pause

  function automatic logic has_line(outcome_t outcome);
    return outcome.retires && outcome.effect.owner == ForLine;
  endfunction

  function automatic void open_queues();
    for (int i = 0; i < UsedQueues; i++) begin
      model_t queue = '0;
      queue.record = queue_config_t'(noise());
      queue.record.memory[14:0] = 15'(i * PageBytes);
      queue.record.ring_order = i == ClosedQueue ? '0 : 8'(pick(2, 15));
      queues[i] = queue;
      u_host.issue(CommandSetQueue, i, 256'(queue.record));
    end
  endfunction

  function automatic void add_in_any_order(outcome_t outcome);
    int length = pick(1, 6), first = pick(0, length - 1);
    {outcome.retires, outcome.epoch, outcome.receipt} =
        {1'b1, queues[InOrderQueue].record.epoch, 8'd0};
    {outcome.effect.owner, outcome.effect.completes, outcome.effect.in_order} =
        {ForQueue, 3'd1, 1'b1};
    for (int i = 0; i < length; i++) begin
      outcome.effect.place = queues[InOrderQueue].next_place + 5'((first + i) % length);
      u_outcomes.put(outcome);
    end
    queues[InOrderQueue].next_place += 5'(length);
  endfunction

  function automatic void add_event();
    queue_t id = queue_t'(round % 8 == 0 ? 0 : pick(0, ClosedQueue));
    epoch_t epoch = queues[id].record.epoch + epoch_t'(one_in(10));
    error_t error = error_t'(one_in(60) ? pick(1, 4) : 0);
    report_t report = report_t'(noise());
    outcome_t outcome = outcome_t'(noise());
    {report.queue_id, report.epoch, report.error, report.ends_turn} =
        {id, epoch, error, !one_in(6)};
    {outcome.queue_id, outcome.epoch, outcome.error, outcome.retires} =
        {id, epoch, error, !one_in(6)};
    outcome.effect.in_order = 1'b0;
    outcome.effect.completes = 3'(pick(0, 4));
    if (outcome.effect.owner == ForDirect) outcome.effect.owner = ForQueue;
    if (one_in(2) || outcome.effect.completes == '0) outcome.receipt = '0;
    if (has_line(outcome)) outcome.receipt = 8'(16 * pick(1, 15) + 4 * pick(1, 3));
    report.loses_store = !report.ends_turn && one_in(2);
    report.pushed &= !report.loses_store;
    report.unreliable = 10'(one_in(4) && id != InOrderQueue ? pick(1, 9) : 0);
    if (id == InOrderQueue) outcome.effect.completes = '0;
    if (id == InOrderQueue && one_in(2)) add_in_any_order(outcome);
    if (one_in(8)) u_arms.put({id, queues[id].status.completed});
    else if (one_in(3)) u_reports.put(report);
    else u_outcomes.put(outcome);
  endfunction

  function automatic status_t with_error(status_t status, error_t error, logic [15:0] channel);
    if (status.error == '0 && error != ErrorNone) begin
      {status.error, status.error_channel} = {8'(error), channel};
    end
    return status;
  endfunction

  function automatic logic is_current(model_t queue, epoch_t epoch);
    return queue.record.ring_order != '0 && epoch == queue.record.epoch;
  endfunction

  function automatic void take_report(report_t report);
    model_t queue = queues[report.queue_id];
    if (!(report.ends_turn || report.loses_store) || !is_current(queue, report.epoch)) return;
    if (report.ends_turn && report.moved) queue.status.consumed = report.resume.position;
    if (report.loses_store) queue.status.stored++;
    else queue.status.completed += 32'(report.unreliable);
    if (report.ends_turn) due[CounterCompletions] += int'(report.unreliable);
    queue.status = with_error(queue.status, report.error, report.channel);
    queue.may_lag = report.pushed && report.error == ErrorNone;
    queues[report.queue_id] = queue;
  endfunction

  function automatic void take_outcome(outcome_t outcome);
    model_t queue = queues[outcome.queue_id];
    if (!outcome.retires || !is_current(queue, outcome.epoch)) return;
    if (outcome.effect.in_order) queue.uncounted[outcome.effect.place] = 1'b1;
    else queue.status.completed += 32'(outcome.effect.completes);
    while (queue.uncounted[queue.status.completed[4:0]]) begin
      queue.uncounted[queue.status.completed[4:0]] = 1'b0;
      queue.status.completed++;
    end
    queue.status.stored += 16'(outcome.effect.owner == ForStore);
    queue.finished.ordered += packets_t'(outcome.effect.holds_back);
    queue.finished.answered += packets_t'(outcome.answered);
    queue.status = with_error(queue.status, outcome.error, 16'(outcome.channel));
    if (outcome.effect.completes != '0 && !outcome.effect.in_order) queue.may_lag = 1'b0;
    if (outcome.error == ErrorLocalAccess) queue.lost_data = 1'b1;
    if (queue.lost_data && outcome.error == ErrorNone) outcome.error = ErrorLocalAccess;
    queues[outcome.queue_id] = queue;
    due[CounterCompletions] += int'(outcome.effect.completes);
    if (outcome.receipt != '0) begin
      u_receipts.want({1'b0, queue.record.memory + 16 * 64'(outcome.receipt),
                       48'd0, 8'(outcome.error), 8'd1, outcome.value});
    end
  endfunction

  function automatic void take_arm(arm_t arm);
    model_t queue = queues[arm.queue_id];
    if (queue.record.ring_order == '0) return;
    {queue.is_armed, queue.armed_at} = {1'b1, arm.seen};
    queue.armings++;
    queues[arm.queue_id] = queue;
  endfunction

  function automatic void take_status();
    queue_t id = queue_t'(dma_o.address >> 12);
    model_t queue = queues[id];
    status_t status = status_t'(dma_o.data);
    check(dma_o.address == queue.record.memory && int'(id) < ClosedQueue,
          "a status is an open queue's");
    check(status.completed >= queue.shown.completed && status.completed <= queue.status.completed &&
          (status.error == '0 || status.error == queue.status.error), "a status never runs ahead");
    check(!is_still, "it writes no status while paused");
    if (dma_o.notify) begin
      check(queue.armings > 0, "an interrupt was asked for");
      queue.armings--;
      queue.is_armed = 1'b0;
    end
    queue.shown = status;
    queue.writes++;
    check(queue.writes <= (cycle - began_at) / Interval + 1, "status writes are Interval apart");
    queues[id] = queue;
    seen++;
    count(CounterStatusWrites);
  endfunction

  function automatic void check_final(model_t queue, logic is_in_order);
    queue.finished.descriptors = is_in_order ? 6'(queue.status.completed) : queue.told.descriptors;
    check(queue.told == queue.finished, "the sender is told what has finished");
    if (queue.may_lag) queue.shown.consumed = queue.status.consumed;
    check(queue.shown == queue.status, "the last status is exact");
    check(!queue.is_armed || (queue.status.completed == queue.armed_at && queue.status.error == '0),
          "an armed queue that has moved on interrupts");
  endfunction

  always @(posedge clk_i) begin
    if (resetting) pause_i <= 1'b0;
    else if (one_in(pause_i ? 20 : 200)) pause_i <= !pause_i;
    if (begins) begin
      if (round % 8 == 1) open_queues();
      began_at = cycle;
      for (int i = 0; i < UsedQueues; i++) queues[i].writes = 0;
      repeat (round % 4 == 0 ? 250 : 12) add_event();
    end
    if (moves) begin
      check(dma_o.write && (dma_o.length == 10'd80 || (dma_o.last && dma_o.length == 10'd16)),
            "it writes a granule, or a line and a granule");
      check(dma_o.last || (holds_line_q && dma_o.data == line_i), "a line comes first");
      if (dma_o.address[11:0] == '0) take_status();
    end
    if (report_valid_i && report_ready_o) take_report(report_i);
    if (outcome_valid_i && outcome_ready_o) take_outcome(outcome_i);
    if (arm_valid_i && arm_ready_o) take_arm(arm_i);
    is_still = pause_i && (is_still || quiet_o);
    if (dma_valid_o && !resetting) check(!quiet_o, "it is not quiet while it writes");
    if (finished_valid_o && !resetting) queues[finished_queue_o].told = finished_o;
    if (line_used_o) holds_line_q <= 1'b0;
    if (outcome_valid_i && outcome_ready_o && has_line(outcome_i)) begin
      {holds_line_q, line_i} <= {1'b1, line_t'(noise())};
    end
    if (settled && round > 0) begin
      check(!holds_line_q, "every line is given back");
      for (int i = 0; i < UsedQueues; i++) check_final(queues[i], queue_t'(i) == InOrderQueue);
    end
  end
endmodule
