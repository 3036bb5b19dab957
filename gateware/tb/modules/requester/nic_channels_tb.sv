// Go-back-N as a whole. Queues send through a network that drops, repeats and reorders, to peers
// that execute each PSN once, across the wrap of the PSN. Every packet must retire once, in order,
// after its peer executed it and with its own answer. One channel in each round dies in some way.
// Ports fill and fail meanwhile, and now and then a channel meets congestion.
module nic_channels_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
  import tb_peer_pkg::reversed;
(
    input logic clk_i
);
  localparam int Used = 4;  // queues, each with the channel of its number
  localparam int Doomed = 3;
  localparam int Packets = 90;  // for each queue in a round
  localparam events_t Foretold = events_t'(1) << CounterRequestsSent |
      events_t'(1) << CounterRequestsResent | events_t'(1) << CounterChannelFailures;

  logic rst_i, pause_i, valid_i, ready_o, drained_i = 1'b1, report_valid_o, report_ready_i;
  logic numbered_valid_o, numbered_ready_i, response_valid_i, response_ready_o, landing_valid_o;
  logic landing_ready_i, timer_armed_o, quiet_o, idle_o;
  logic spoilt_valid_i = 1'b0;
  spoilt_t spoilt_i;
  setup_t setup_i;
  settings_t settings_i = '{tick_cycles: 60, give_up_ticks: 0, default: '0};
  logic [63:0] now_i = '0, timer_due_o;
  packet_t packet_i;
  report_t report_o;
  numbered_t numbered_o;
  incoming_t response_i;
  landing_t landing_o;
  membership_t inspected_membership_o;
  sent_t inspected_sent_o;
  acked_t inspected_acked_o;
  events_t events_o;
  logic verdict_valid_o, finished_valid_i = 1'b0;
  direct_verdict_t verdict_o;
  queue_t finished_queue_i = '0;
  tally_t finished_i = '0;
  via_e via_o;
  traffic_t traffic_i = '0;
  logic [7:0] inspected_flags_o;
  logic contended_i = 1'b1;

  nic_channels u_dut (.*);
  tb_run #(.Rounds(6), .LeastSeen(1600), .Unchecked(~Foretold)) u_run (
      clk_i, rst_i, idle_o && !timer_armed_o, events_o
  );
  tb_host u_host (clk_i, setup_i);
  tb_source #(packet_t) u_in (clk_i, valid_i, ready_o, packet_i);
  tb_source #(incoming_t) u_responses (clk_i, response_valid_i, response_ready_o, response_i);
  tb_stall #(report_t) u_reports (clk_i, report_valid_o, report_ready_i, report_o);
  tb_stall #(.Holds(1'b0)) u_wire (clk_i, numbered_valid_o, numbered_ready_i, 1'b0);
  tb_stall #(landing_t) u_landings (clk_i, landing_valid_o, landing_ready_i, landing_o);

  // Packets are counted from the start of the round. The Nth has the Nth PSN, and N as its receipt.
  typedef struct packed {
    channel_config_t record;
    int              resume;
    int              sent;
    int              executed;
    int              retired;
    logic            running;
    logic            parked;
    logic            stopped;
    logic            gap_reported;
  } flow_t;

  flow_t flows[Used];
  request_t requests[Used*Packets];
  error_t doom;
  int doomed_from, payloads = 0;

  typedef struct packed {
    int channel;
    int number;
  } sending_t;

  sending_t outward[$];
  incoming_t homeward[$];

  function automatic void open_flows();
    localparam logic [4:0][3:0] Dooms =
        {ErrorNone, ErrorLocalAccess, ErrorChannelClosed, ErrorRemoteAccess, ErrorTimeout};
    doom = Dooms[round%5];
    doomed_from = pick(5, Packets - 5);
    for (int i = 0; i < Used; i++) begin
      flows[i] = '{record: pick_channel(i), default: '0};
      flows[i].record.flags |= 8'(i << 6);
      u_host.issue(CommandOpenChannel, i, flows[i].record);
    end
    for (int i = 0; i < Used * Packets; i++) begin
      request_t request = request_t'(noise());
      {request.queue_id, request.domain, request.receipt} =
          {queue_t'(i / Packets), 16'd1, 8'(i % Packets)};
      request.opcode = WriteOnly;
      request.effect = '0;
      request.answer = answer_e'(i < Packets || one_in(3) ? pick(0, 2) : 0);
      request.length = length_t'(pick(1, 512));
      requests[i] = request;
    end
    count(CounterChannelFailures, doom inside {ErrorTimeout, ErrorRemoteAccess, ErrorLocalAccess});
  endfunction

  function automatic void start_turn(int queue);
    int stop = flows[queue].resume + pick(1, 40);
    flows[queue].running = 1'b1;
    for (int i = flows[queue].resume; i < stop && i < Packets; i++) begin
      packet_t packet = '0;
      packet.ends_turn = i == stop - 1 || i == Packets - 1;
      packet.after.position = position_t'(i + 1);
      packet.channel = 16'(queue);
      packet.request = requests[queue*Packets+i];
      u_in.put(packet);
    end
  endfunction

  function automatic void take_report();
    int queue = int'(report_o.queue_id);
    if (report_o.ends_turn) begin
      if (report_o.moved) flows[queue].resume = int'(report_o.resume.position);
      flows[queue].running = 1'b0;
      flows[queue].parked  = report_o.parks;
      flows[queue].stopped = report_o.error != ErrorNone;
      check(report_o.error == ErrorNone || queue == Doomed, "only a dead channel stops its queue");
    end
    if (report_o.wake) for (int i = 0; i < Used; i++) flows[i].parked = 1'b0;
  endfunction

  function automatic int copies();
    int way = pick(0, 5 + 20 * (round % 3 + 1));
    return way == 0 ? 0 : way == 1 ? 2 : 1;
  endfunction

  function automatic void take_request();
    int channel = int'(numbered_o.channel);
    flow_t flow = flows[channel];
    int number = int'(psn_t'(numbered_o.psn - psn_t'(flow.record.send_psn)));
    check(numbered_ready_i, "it is valid only when ready");
    check(number <= flow.sent && numbered_o.request == requests[channel*Packets+number],
          "PSNs follow each other, and each always carries the same request");
    if (channel < 2) check(via_o == via_e'(channel), "a channel that may not move keeps its port");
    count(number == flow.sent ? CounterRequestsSent : CounterRequestsResent);
    if (number == flow.sent) flows[channel].sent++;
    spoilt_valid_i <= doom == ErrorLocalAccess && channel == Doomed && number == doomed_from;
    spoilt_i <= {1'b0, numbered_o.channel, numbered_o.psn};
    repeat (copies()) outward.push_back({channel, number});
  endfunction

  function automatic void serve(int channel, int number);
    flow_t flow = flows[channel];
    request_t request = requests[channel*Packets+number];
    incoming_t response = '0;
    logic [7:0] syndrome = SyndromeAck;
    if (channel == Doomed && doom != ErrorNone && flow.executed == doomed_from) begin
      if (doom != ErrorRemoteAccess) return;
      syndrome = 8'h62;
    end else if (number > flow.executed) begin
      if (flow.gap_reported) return;
      flows[channel].gap_reported = 1'b1;
      syndrome = 8'h60;
    end else if (number == flow.executed) begin
      flows[channel].executed++;
      flows[channel].gap_reported = 1'b0;
    end
    response.qp = flow.record.local_qp[23:0];
    response.source_ip = flow.record.peer_ip;
    response.psn =
        psn_t'(flow.record.send_psn + (syndrome == SyndromeAck ? number : flow.executed));
    response.opcode = syndrome != SyndromeAck || request.answer == AnswerNone ? Acknowledge :
        request.answer == AnswerRead ? ReadOnly : AtomicAcknowledge;
    if (response.opcode == ReadOnly) response.payload_bytes = request.length;
    // The value that answers a request is its address.
    response.extension[95:0] = {
      response.opcode == ReadOnly ? request.address : reversed(request.address), 24'd0, syndrome
    };
    repeat (copies()) homeward.push_back(response);
  endfunction

  function automatic void run_network();
    int place = one_in(30) ? 1 : 0;
    if (outward.size() > place) begin
      sending_t sending = outward[place];
      outward.delete(place);
      serve(sending.channel, sending.number);
    end
    place = one_in(30) ? 1 : 0;
    if (homeward.size() > place) begin
      incoming_t response = homeward[place];
      homeward.delete(place);
      u_responses.put(response);
      payloads += int'(response.payload_bytes);
    end
  endfunction

  function automatic void take_outcome(outcome_t outcome);
    int channel = int'(outcome.channel), number = flows[channel].retired;
    request_t request = requests[channel*Packets+number];
    check(number < flows[channel].sent && outcome.receipt == request.receipt &&
          outcome.epoch == request.epoch, "packets retire once, in order");
    if (outcome.error == ErrorNone) begin
      check(number < flows[channel].executed, "a packet retires only after it was executed");
      check(request.answer == AnswerNone || outcome.value == request.address,
            "with its own answer");
    end else begin
      check(channel == Doomed && outcome.error == doom, "only a dead channel's packets fail");
    end
    flows[channel].retired++;
    seen++;
  endfunction

  logic is_struck = 1'b0;

  always @(posedge clk_i) begin
    now_i <= now_i + 1;
    spoilt_valid_i <= 1'b0;
    if (one_in(40)) traffic_i.usable <= 2'($urandom | $urandom);
    if (one_in(40)) {traffic_i.full, traffic_i.overfull} <= 4'($urandom & $urandom);
    {traffic_i.notice, traffic_i.notice_channel} <= {begins && round % 3 == 0, channel_t'(1)};
    if (resetting) pause_i <= 1'b0;
    else if (one_in(pause_i ? 10 : 300)) pause_i <= !pause_i;
    if (begins) begin
      open_flows();
      is_struck = 1'b0;
      settings_i.give_up_ticks <= '0;
    end
    if (round > 0) begin
      if (numbered_valid_o) take_request();
      if (report_valid_o && report_ready_i) take_report();
      if (landing_valid_o && landing_ready_i) begin
        payloads -= int'(landing_o.payload_bytes);
        if (landing_o.outcome.retires) take_outcome(landing_o.outcome);
      end
      check(!(pause_i && response_ready_o), "it takes no response while paused");
      if (one_in(2)) run_network();

      unfinished = outward.size() + homeward.size();
      for (int i = 0; i < Used; i++) begin
        automatic flow_t flow = flows[i];
        automatic logic has_more = flow.resume < Packets && !flow.stopped;
        if (has_more && !flow.running && !flow.parked) start_turn(i);
        unfinished += int'(has_more) + flow.sent - flow.retired;
        // Bad luck must not make the others give up too, so the doomed one is struck when they are
        // done.
        if (i == Doomed - 1 && !is_struck && unfinished == outward.size() + homeward.size() &&
            flows[Doomed].sent > doomed_from && flows[Doomed].executed == doomed_from) begin
          is_struck = 1'b1;
          if (doom == ErrorTimeout) settings_i.give_up_ticks <= 16'd10;
          if (doom == ErrorChannelClosed) u_host.issue(CommandCloseChannel, Doomed, '0);
        end
      end
    end
    if (settled) check(payloads == 0, "every payload is stored or dropped");
  end
endmodule
