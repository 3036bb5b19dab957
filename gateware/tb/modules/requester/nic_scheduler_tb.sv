// Hosts ring and push, and a model of the later stages ends each turn in any way. A queue has one
// turn at a time, from where its last one stopped; none is forgotten, and none is passed over.
module nic_scheduler_tb
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int ClosedQueue = UsedQueues - 1;

  logic rst_i, pause_i, doorbell_valid_i, doorbell_ready_o, report_valid_i, report_ready_o;
  logic grant_valid_o, grant_ready_i, push_valid_o, push_ready_i, contended_o, quiet_o, idle_o;
  setup_t setup_i;
  doorbell_t doorbell_i;
  report_t report_i;
  grant_t grant_o;
  push_t push_o;
  queue_setup_t inspected_setup_o;
  queue_state_t inspected_state_o;
  events_t events_o;

  nic_scheduler u_dut (.*);
  tb_run #(.Rounds(20), .LeastSeen(1000)) u_run (clk_i, rst_i, idle_o, events_o);
  tb_host u_host (clk_i, setup_i);
  tb_source #(doorbell_t) u_doorbells (clk_i, doorbell_valid_i, doorbell_ready_o, doorbell_i);
  tb_source #(report_t) u_reports (clk_i, report_valid_i, report_ready_o, report_i);
  tb_stall #(grant_t) u_grants (clk_i, grant_valid_o, grant_ready_i, grant_o);
  tb_stall #(push_t) u_pushes (clk_i, push_valid_o, push_ready_i, push_o);

  typedef struct packed {
    queue_config_t record;
    position_t     written;  // by the host
    position_t     rung;
    bookmark_t     next;
    logic          running;
    logic          parked;
    logic          stopped;
    logic          was_reset;  // while parked, so that it may be woken too early
    int            passed;   // turns that others have had while this one could run
  } model_t;

  model_t queues[Queues];
  int doorbells_left = 0, pushes_taken = 0;

  // Until a report comes that ends no turn of the bench's, it knows how many are under way.
  localparam int CountedRounds = 10;
  int turns = 0, steady_for = 0;

  function automatic logic has_work(model_t queue);
    return queue.rung != queue.next.position && !queue.stopped;
  endfunction

  function automatic void open_queues();
    for (int i = 0; i < UsedQueues; i++) begin
      model_t queue = '0;
      queue.record = queue_config_t'(noise());
      queue.record.ring_order = i == ClosedQueue ? '0 : 8'(i == 0 ? 14 : pick(2, 8));
      queue.was_reset = round > 1 && queues[i].parked;
      queues[i] = queue;
      u_host.issue(CommandSetQueue, i, 256'(queue.record));
    end
  endfunction

  // A pushed line is the tail that it stands for, and a bad doorbell is marked in its line.
  function automatic void ring();
    int id = pick(0, ClosedQueue);
    model_t queue = queues[id];
    int size = 1 << queue.record.ring_order;
    int room = size - int'(position_t'(queue.written - queue.next.position));
    logic pushes = one_in(2), is_beyond = one_in(16), is_bad = is_beyond || id == ClosedQueue;
    int granules = pick(0, pushes && room > 7 ? 7 : room);
    position_t tail = queue.written + position_t'(is_beyond ? size + 1 : granules);
    if (pushes && !is_beyond) u_doorbells.put({1'b1, queue_t'(id), tail % 16'd32, 512'(tail)});
    u_doorbells.put({1'b0, queue_t'(id), tail, 512'(is_bad)});
    if (!is_bad) queues[id].written = tail;
    count(CounterDoorbells);
    count(CounterBadDoorbells, is_bad);
  endfunction

  function automatic void run_turn(turn_t turn, position_t tail);
    model_t queue = queues[turn.queue_id];
    report_t report = report_t'(noise());
    int offered = int'(position_t'(tail - queue.next.position));
    check(!queue.running && (!queue.parked || queue.was_reset) && !queue.stopped &&
          int'(turn.queue_id) < ClosedQueue,
          "only a queue that can run gets a turn");
    check(turn.epoch == queue.record.epoch && turn.domain == queue.record.domain &&
          turn.service == queue.record.flags[2:0],
              "a turn names its queue's epoch, domain and flags");
    check(offered > 0 && offered <= int'(position_t'(queue.written - queue.next.position)),
          "a turn offers what was written");
    queues[turn.queue_id].running = 1'b1;
    queues[turn.queue_id].parked = 1'b0;
    queues[turn.queue_id].passed = 0;
    seen++;
    {turns, steady_for} = {turns + 1, 32'd0};

    report.queue_id = turn.queue_id;
    report.epoch = turn.epoch + epoch_t'(!report.pushed);
    report.ends_turn = !report.pushed && round > CountedRounds;
    report.wake = 1'b0;
    if (one_in(8)) u_reports.put(report);  // which must change nothing
    {report.ends_turn, report.epoch, report.pushed} = {1'b1, turn.epoch, turn.pushed};
    {report.parks, report.moved} = {one_in(8), !one_in(8)};
    report.wake = one_in(8) && round % 4 != 0;
    report.error = error_t'(one_in(100) && !report.parks ? pick(1, 10) : 0);
    report.resume.position = tail - position_t'(one_in(2) ? 0 : pick(0, offered));
    if (report.resume.position == tail) report.resume.progress = '0;
    if (report.resume.position == tail && report.moved) report.parks = 1'b0;
    u_reports.put(report);
  endfunction

  function automatic void take_grant();
    model_t queue = queues[grant_o.turn.queue_id];
    check(!grant_o.turn.pushed && grant_o.start == queue.next, "a turn starts at the bookmark");
    check(8'(grant_o.ring_order) == queue.record.ring_order &&
          grant_o.memory == queue.record.memory[63:12], "a grant names the ring");
    for (int i = 0; i < UsedQueues; i++) begin
      if (has_work(queues[i]) && !queues[i].running && !queues[i].parked) queues[i].passed++;
      check(queues[i].passed < 2 * Queues, "queues take turns");
    end
    run_turn(grant_o.turn, grant_o.tail);
  endfunction

  function automatic void take_push();
    check(push_o.turn.pushed && push_o.line == 512'(push_o.tail), "a push comes with its tail");
    count(CounterPushes);
    pushes_taken++;
    run_turn(push_o.turn, push_o.tail);
  endfunction

  function automatic void apply_report();
    model_t queue = queues[report_i.queue_id];
    if (report_i.ends_turn && report_i.epoch == queue.record.epoch) begin
      if (report_i.moved) queue.next = report_i.resume;
      {queue.running, queue.parked, queue.stopped} = {1'b0, report_i.parks, report_i.error != '0};
      queues[report_i.queue_id] = queue;
      count(CounterParkings, report_i.parks);
    end
    if (report_i.ends_turn) {turns, steady_for} = {turns - 1, 32'd0};
    if (report_i.wake) for (int i = 0; i < UsedQueues; i++) queues[i].parked = 1'b0;
  endfunction

  logic was_still = 1'b0;

  always @(posedge clk_i) begin
    if (begins) begin
      if (round % 4 == 1) open_queues();
      doorbells_left = 100;
    end
    if (resetting) pause_i <= 1'b0;
    else if (one_in(pause_i ? 10 : 200)) pause_i <= !pause_i;
    if (round > 0) begin
      if (doorbells_left > 0 && u_doorbells.items.size() < 4 && one_in(round % 3 * 8 + 1)) begin
        ring();
        doorbells_left--;
      end
      if (doorbell_valid_i && doorbell_ready_o && !doorbell_i.push && !doorbell_i.line[0]) begin
        queues[doorbell_i.queue_id].rung = doorbell_i.tail;
      end
      if (grant_valid_o && grant_ready_i) take_grant();
      if (push_valid_o && push_ready_i) take_push();
      if (report_valid_i && report_ready_o) apply_report();
      steady_for = grant_valid_o || push_valid_o || setup_i.busy ? 0 : steady_for + 1;
      if (round <= CountedRounds && steady_for > 4) begin
        check(contended_o == (turns > 1), "it tells when turns contend");
      end
      unfinished = doorbells_left;
      // Queues are left parked when they are about to be reset.
      for (int i = 0; i < UsedQueues; i++) begin
        unfinished += int'(has_work(queues[i]) && !(queues[i].parked && round % 4 == 0));
      end
      if (unfinished != 0 && round % 4 != 0 && one_in(100)) begin
        u_reports.put('{wake: 1'b1, default: '0});
      end
      check(!was_still || !(grant_valid_o || push_valid_o), "nothing starts once paused and quiet");
      was_still = pause_i && quiet_o;
    end
    if (is_inspected(setup_i, CommandInspectQueue) && idle_o) begin
      automatic model_t queue = queues[queue_t'(setup_i.index)];
      check(inspected_state_o.next == queue.next && inspected_setup_o.domain == queue.record.domain,
            "it shows the inspected queue");
    end
    if (settled && round == 20) check(pushes_taken > 50, "pushes are taken");
  end
endmodule
