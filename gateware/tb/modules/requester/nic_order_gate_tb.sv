// The bench plays the sender and the completions, which finish packets in any order. A packet waits
// exactly while something that it awaits is outstanding, and a queue that parked is woken.
module nic_order_gate_tb
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int Busy = 3;  // queues

  logic rst_i, load_i, waits_o, numbers_i, parks_i, finished_valid_i, wake_o, idle_o;
  logic offers, finishes, held_q = 1'b0, willing_q = 1'b0, patient_q = 1'b0, acts;
  setup_t setup_i;
  queue_t next_queue_i, finished_queue_i;
  packet_t next, packet_i;
  effect_t effect_o;
  tally_t finished_i;

  nic_order_gate u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (clk_i, rst_i, idle_o && !held_q, '0);
  tb_host u_host (clk_i, setup_i);
  tb_source #(packet_t) u_in (clk_i, offers, load_i, next);
  tb_source #(logic [QueueBits+$bits(tally_t)-1:0]) u_finished (
      clk_i, finishes, !setup_i.busy, {finished_queue_i, finished_i}
  );

  assign acts = held_q && !setup_i.busy;
  assign numbers_i = acts && !waits_o && willing_q;
  assign parks_i = acts && waits_o && !patient_q;
  assign load_i = offers && !setup_i.busy && (!held_q || numbers_i || parks_i);
  assign next_queue_i = next.request.queue_id;
  assign finished_valid_i = finishes && !setup_i.busy;

  tally_t begun[Busy], promised[Busy], finished[Busy];
  epoch_t epochs[Busy];
  logic [Busy-1:0] parked = '0;
  int filled = 0;

  function automatic void add_packet();
    packet_t packet = packet_t'(noise());
    int id = pick(0, Busy - 1);
    packet.request.queue_id = queue_t'(id);
    packet.request.epoch = epochs[id] + epoch_t'(one_in(20));
    packet.request.answer = answer_e'(pick(0, 2));
    {packet.direct, packet.unreliable} = {one_in(20), 1'b0};
    {packet.awaits_ordered, packet.awaits_answers} = id == 0 ? '0 : {one_in(4), one_in(4)};
    packet.request.effect.in_order = id != 1 && !packet.direct;
    u_in.put(packet);
  endfunction

  function automatic void finish_some(int id);
    tally_t tally = promised[id];
    if (tally == begun[id]) return;
    if (tally.ordered != begun[id].ordered) tally.ordered++;
    if (tally.answered != begun[id].answered) tally.answered++;
    if (tally.descriptors != begun[id].descriptors) tally.descriptors++;
    promised[id] = tally;
    u_finished.put({queue_t'(id), tally});
  endfunction

  function automatic void judge();
    request_t request = packet_i.request;
    int id = int'(request.queue_id);
    tally_t tally = begun[id];
    logic is_full = request.effect.in_order &&
        6'(tally.descriptors - finished[id].descriptors) == 6'(IssueOrderWindow);
    check(waits_o == (is_full ||
          (packet_i.awaits_ordered && tally.ordered != finished[id].ordered) ||
                      (packet_i.awaits_answers && tally.answered != finished[id].answered)),
          "a packet waits exactly for what it awaits");
    check(effect_o == {request.effect[$bits(effect_t)-1:5], tally.descriptors[4:0]},
          "a packet gets the next place");
    filled += int'(is_full);
    if (parks_i) parked[id] = 1'b1;
    if (numbers_i && !packet_i.direct && request.epoch == epochs[id]) begin
      tally.ordered += packets_t'(request.effect.holds_back);
      tally.answered += packets_t'(request.answer != AnswerNone);
      tally.descriptors += 6'(request.effect.in_order);
      begun[id] = tally;
      seen++;
    end
  endfunction

  always @(posedge clk_i) begin
    if (begins) begin
      for (int i = 0; i < Busy; i++) begin
        automatic queue_config_t record = queue_config_t'(noise());
        u_host.issue(CommandSetQueue, i, 256'(record));
        {begun[i], promised[i], finished[i]} = '0;
        epochs[i] = record.epoch;
      end
      repeat (400) add_packet();
    end
    {willing_q, patient_q} <= {!one_in(4), !one_in(8)};
    if (numbers_i || parks_i) held_q <= 1'b0;
    if (load_i) {held_q, packet_i} <= {1'b1, next};
    if (round > 0) begin
      if (wake_o) parked = '0;
      if (acts) judge();
      if (finished_valid_i) finished[2'(finished_queue_i)] = finished_i;
      if (u_finished.items.size() < 2 && one_in(round % 2 == 0 ? 1 : 6)) begin
        finish_some(pick(0, Busy - 1));
      end
      unfinished = 0;
      for (int i = 0; i < Busy; i++) unfinished += int'(finished[i] != begun[i]);
    end
    if (settled) check(parked == '0, "queues that parked are woken");
    if (settled && round == 10) check(filled > 0, "the window of issue order fills");
  end
endmodule
