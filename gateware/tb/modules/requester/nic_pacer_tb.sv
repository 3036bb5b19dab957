// Channels go back, and are walked whenever the pacer says, while rates and ports stop them at
// random. Each PSN must pass once, in order, and only when nothing stops it. A sender that parks is
// woken. In some rounds they go back after a time-out, and their peers answer only once they have
// probed.
module nic_pacer_tb
  import nic_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int Used = 4, Packets = 25, Probes = 8, LongRest = 96;

  typedef struct packed {
    logic     goes_back;
    logic     retires;
    channel_t channel;
    psn_t     psn;
  } event_t;

  logic rst_i, releases_i, reroutes_i = 1'b0, paced_o, parks_i, wake_o, goes_back_i, retires_i;
  logic resends_i, passes_o, defers_o, due_valid_o, due_ready_i, sends_large_i, rests_o, idle_o;
  logic [1:0] looks_up_i, held_i;
  logic [1:0][1:0] full_i = '0;
  setup_t setup_i;
  channel_t next_channel_i[2], channel_i, due_o, sender_q = '0;
  via_e via_i[2];
  psn_t psn_i;

  logic crowds_i = 1'b0;
  logic timed_out_i, next_valid, acts, step_valid_q = 1'b0, tires_q = 1'b0;
  logic [Channels-1:0] held_q = '0, held_d = '0;
  event_t next, step_q = '0;

  nic_pacer u_dut (.*);
  tb_run #(.LeastSeen(1000)) u_run (clk_i, rst_i, idle_o && !step_valid_q, '0);
  tb_host u_host (clk_i, setup_i);
  tb_source #(event_t) u_steps (clk_i, next_valid, !setup_i.busy, next);
  tb_stall #(channel_t) u_due (clk_i, due_valid_o, due_ready_i, due_o);

  assign looks_up_i = setup_i.busy ? '0 : {next_valid, 1'b1};
  assign next_channel_i[0] = channel_t'(round % Used);
  assign next_channel_i[1] = next.channel;
  assign via_i[0] = via_e'(int'(sender_q) % 3);
  assign via_i[1] = via_e'(int'(channel_i) % 3);
  assign held_i = {held_q[channel_i], held_q[sender_q]};
  assign releases_i = (held_q & ~held_d) != '0;
  assign {channel_i, psn_i} = {step_q.channel, step_q.psn};
  assign acts = step_valid_q && !setup_i.busy;
  assign goes_back_i = acts && step_q.goes_back;
  assign timed_out_i = goes_back_i && round % 3 == 0;
  assign retires_i = acts && step_q.retires;
  assign resends_i = acts && !step_q.goes_back && !step_q.retires;
  assign parks_i = tires_q && paced_o && !setup_i.busy;
  assign sends_large_i = resends_i && passes_o && psn_i[0];

  psn_t first;
  int passed[Channels], oldest[Used], probe_ends[Channels], rest = 0;
  logic [Channels-1:0] behind = '0, probing = '0, called = '0;
  logic parked = 1'b0;

  function automatic void retire(int channel);
    u_steps.put({2'b01, channel_t'(channel), first + psn_t'(oldest[channel])});
    oldest[channel]++;
  endfunction

  function automatic void walk(int channel);
    if (oldest[channel] < passed[channel] && one_in(2)) retire(channel);
    for (int i = oldest[channel]; i < Packets; i++) begin
      u_steps.put({2'b00, channel_t'(channel), first + psn_t'(i)});
    end
  endfunction

  function automatic logic is_stopped(int stage);
    return held_i[stage] || (via_i[stage] != ViaLoopback && full_i[stage][via_i[stage][0]]);
  endfunction

  always @(posedge clk_i) begin
    if (!setup_i.busy) begin
      {step_valid_q, step_q} <= {next_valid, next_valid ? next : step_q};
      sender_q <= next_channel_i[0];
    end
    held_q <= held_d;
    if (one_in(12)) held_d <= unfinished == 0 ? '0 : Channels'($urandom & $urandom);
    if (one_in(12)) full_i <= unfinished == 0 ? '0 : 4'($urandom & $urandom);
    tires_q <= unfinished > 0 && one_in(20);
    if (begins) begin
      first = pick_psn();
      parked = 1'b0;
      unfinished = Used * Packets;
      for (int i = 0; i < Used; i++) begin
        {passed[i], oldest[i]} = '0;
        u_steps.put({2'b10, channel_t'(i), first});
        walk(i);
      end
    end else if (round > 0) begin
      if (!setup_i.busy) begin
        check(paced_o == (is_stopped(0) || behind[sender_q]), "new packets wait for resends");
      end
      if (goes_back_i || retires_i) probing[channel_i] = timed_out_i;
      if (goes_back_i) probe_ends[channel_i] = Probes;
      if (resends_i) begin
        automatic logic is_next = psn_i == first + psn_t'(passed[channel_i]);
        automatic logic has_probed = probing[channel_i] && !behind[channel_i] &&
            passed[channel_i] == probe_ends[channel_i];
        automatic logic stops = is_stopped(1) || has_probed;
        check(passes_o == (is_next && !stops), "the next PSN passes unless it is stopped");
        check(defers_o == (is_next && stops), "and is deferred if it is");
        if (defers_o && has_probed) retire(int'(channel_i));
        if (passes_o && behind[channel_i]) probe_ends[channel_i] = passed[channel_i] + 1;
        if (is_next) behind[channel_i] = defers_o;
        passed[channel_i] += int'(passes_o);
        unfinished -= int'(passes_o);
        seen += int'(passes_o);
      end
      // A call may be in vain, and a walk would then repeat packets, as any resend may.
      if (due_valid_o && due_ready_i) called[due_o] = 1'b1;
      if (unsent == 0 && !step_valid_q) begin
        for (int i = 0; i < Used; i++) if (called[i] && behind[i]) walk(i);
        called = '0;
      end
      check(rests_o == rest > 0, "it rests for four cycles, or long for a crowded buffer");
      rest = !sends_large_i ? rest - 1 : crowds_i ? LongRest : 4;
      crowds_i <= one_in(8);
      parked = parks_i || (parked && !wake_o);
      check(!parked || paced_o || setup_i.busy, "a parked sender is woken when it may go on");
    end
  end
endmodule
