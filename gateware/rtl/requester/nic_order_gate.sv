// Graded ordering at the initiator. It counts what each queue has sent, learns from the completions
// what each has finished, and so says whether the packet in the sender must wait.
module nic_order_gate
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,

    input logic   load_i,        // the sender takes a packet,
    input queue_t next_queue_i,  // of this queue

    input  packet_t packet_i,  // that it holds
    output logic    waits_o,
    output effect_t effect_o,  // the packet's, with its place in issue order
    input  logic    numbers_i, // it takes a PSN
    input  logic    parks_i,

    input logic   finished_valid_i,
    input queue_t finished_queue_i,
    input tally_t finished_i,

    output logic wake_o,  // a queue that parked here may be able to go on
    output logic idle_o
);
  localparam int unsigned PlaceBits = $clog2(IssueOrderWindow);

  queue_config_t record;
  request_t request;
  tally_t begun, begun_d, finished;
  epoch_t epoch;

  assign record  = queue_config_t'(setup_i.record);
  assign request = packet_i.request;

  // A packet of an earlier epoch will never be counted as finished.
  nic_state_table #(
      .T(logic [$bits(epoch_t)+$bits(tally_t)-1:0]),
      .Depth(Queues)
  ) u_begun (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandSetQueue)),
      .set_entry_i({record.epoch, tally_t'('0)}),
      .load_i,
      .index_i(next_queue_i),
      .entry_o({epoch, begun}),
      .write_i(numbers_i),
      .write_index_i(request.queue_id),
      .write_entry_i({epoch, !packet_i.direct && epoch == request.epoch ? begun_d : begun})
  );

  nic_state_table #(
      .T(tally_t),
      .Depth(Queues)
  ) u_finished (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandSetQueue)),
      .set_entry_i('0),
      .load_i,
      .index_i(next_queue_i),
      .entry_o(finished),
      .write_i(finished_valid_i),
      .write_index_i(finished_queue_i),
      .write_entry_i(finished_i)
  );

  assign begun_d = '{
          ordered: begun.ordered + packets_t'(request.effect.holds_back),
          answered: begun.answered + packets_t'(request.answer != AnswerNone),
          descriptors: begun.descriptors + (PlaceBits + 1)'(request.effect.in_order)
      };

  logic after_ordered, after_answers, lacks_place;

  assign after_ordered = packet_i.awaits_ordered && begun.ordered != finished.ordered;
  assign after_answers = packet_i.awaits_answers && begun.answered != finished.answered;
  assign lacks_place = request.effect.in_order && !packet_i.unreliable &&
      begun.descriptors == {~finished.descriptors[PlaceBits], finished.descriptors[PlaceBits-1:0]};
  assign waits_o = after_ordered || after_answers || lacks_place;

  always_comb begin
    effect_o = request.effect;
    effect_o.place = begun.descriptors[PlaceBits-1:0];
  end

  logic parks_q;
  queue_t parked_q;

  always_ff @(posedge clk_i) begin
    parks_q  <= parks_i && waits_o && !rst_i;
    parked_q <= request.queue_id;
  end

  nic_wake_filter #(
      .Bits(QueueBits)
  ) u_awaited (
      .clk_i,
      .rst_i,
      .awaits_i(parks_q),
      .awaits_any_i(1'b0),
      .awaited_i(parked_q),
      .progress_i(finished_valid_i),
      .progressed_i(finished_queue_i),
      .wake_o,
      .idle_o
  );

  logic unused;
  assign unused = ^{record, packet_i, request};
endmodule
