// Two channels send whenever they may. One has had some notices, and must keep to the rate that
// those leave; the other is never held. Afterwards the first recovers, and the module falls idle.
module nic_rates_tb
  import nic_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int Periods = 28;

  logic rst_i, releases_o, sent_i, notice_i, cuts_o, idle_o, turn_q = 1'b0, sends_q = 1'b0;
  logic [1:0] looks_up_i, held_o;
  setup_t setup_i;
  channel_t next_channel_i[2], sent_channel_i, notice_channel_i;
  length_t sent_bytes_i;

  nic_rates u_dut (.*);
  tb_run #(.Rounds(4), .LeastSeen(100)) u_run (clk_i, rst_i, idle_o, '0);
  tb_host u_host (clk_i, setup_i);

  // Stage 0 holds the slowed channel, and stage 1 the other.
  assign looks_up_i = {2{!setup_i.busy}};
  assign next_channel_i[0] = 2;
  assign next_channel_i[1] = 5;
  assign notice_channel_i = 2;
  assign sent_channel_i = next_channel_i[turn_q];
  assign sent_i = sends_q && !setup_i.busy && !held_o[turn_q];

  int notices, unnoticed = 0, cuts, spent;
  logic was_held = 1'b0, released = 1'b0;

  function automatic void judge();
    int rate = 3200, earned;
    repeat (notices - 1) rate -= rate / 16;
    earned = Periods * (rate + Periods / 2) - 8192 * (notices > 3 ? 2 : notices - 1);
    check(cuts == notices, "each notice cuts the rate");
    check(spent > earned - 3 * rate && spent < earned + rate + 4200,
          $sformatf("it spends about %0d bytes, and not %0d", earned, spent));
  endfunction

  always @(posedge clk_i) begin
    if (begins) begin
      notices = round == 1 ? 1 : pick(2, 14);
      {unnoticed, cuts, spent, unfinished} = {notices, 64'd0, 128 * Periods};
    end
    notice_i <= unnoticed > 0 && cycle % 4 == 0;
    if (unnoticed > 0 && cycle % 4 == 0) unnoticed--;
    sends_q <= unfinished > 0 && cuts == notices && cycle % 4 == 0;
    if (cycle % 4 == 0) turn_q <= !turn_q;
    sent_bytes_i <= length_t'(pick_length(4096));

    if (round > 0) begin
      cuts += int'(cuts_o);
      if (sent_i && !turn_q) spent += int'(sent_bytes_i) + 96;
      seen += int'(sent_i);
      if (!setup_i.busy) begin
        check(!held_o[1], "a channel that has had no notice is never held");
        check(released == (was_held && !held_o[0]), "it tells of each release");
        {was_held, released} = {held_o[0], releases_o};
      end
      if (unfinished == 1) judge();
      if (unfinished > 0) unfinished--;
    end
    if (settled) check(setup_i.busy || held_o == '0, "no channel stays held");
  end
endmodule
