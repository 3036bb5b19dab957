// Reads, writes and atomics on a few words, with commits that come late. No read starts while a
// store to any of its bytes is uncommitted, and other reads do go ahead.
module nic_read_issue_tb
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
  import tb_pkg::*;
  import tb_memory_pkg::*;
(
    input logic clk_i
);
  typedef logic [$bits(piece_t)+$bits(action_t)-1:0] arrival_t;

  logic rst_i, valid_i, ready_o, data_read_valid_o, data_read_ready_i, word_read_valid_o;
  logic word_read_ready_i, valid_o, ready_i, committed_i, idle_o;
  piece_t piece_i;
  action_t action_i;
  read_t read_o;
  issued_t issued_o;

  nic_read_issue u_dut (.*);
  tb_run #(.LeastSeen(3000)) u_run (clk_i, rst_i, idle_o, '0);
  tb_source #(arrival_t) u_in (clk_i, valid_i, ready_o, {piece_i, action_i});
  tb_sink #(read_t, 1'b0) u_data (clk_i, data_read_valid_o, data_read_ready_i, read_o);
  tb_sink #(read_t, 1'b0) u_words (clk_i, word_read_valid_o, word_read_ready_i, read_o);
  tb_sink #(issued_t, 1'b0) u_out (clk_i, valid_o, ready_i, issued_o);

  function automatic int bytes_of(piece_t piece, action_t action);
    return action.kind != ActAtomic ? int'(piece.length) : action.is_32 ? 4 : 8;
  endfunction

  function automatic void add_piece();
    piece_t piece = piece_t'(noise());
    action_t action = action_t'(noise());
    logic is_atomic, has_bytes, stores, needs_old;
    read_t read;
    action.kind = act_e'(pick(one_in(4) ? 0 : int'(ActWrite), int'(ActReplay)));
    if (round % 3 == 0 && !one_in(20)) action.kind = ActWrite;
    action.atomic = 3'(pick(0, 6));
    is_atomic = action.kind == ActAtomic;
    has_bytes = !one_in(10) && !is_atomic;
    piece.length = has_bytes ? length_t'(pick(1, 64)) : '0;
    action.payload_bytes = piece.length;
    piece.address =
        hash(64'(pick(1, 6))) << 12 | 64'(8 * pick(0, 7)) | 64'(action.is_32 && one_in(2)) << 2;
    stores = is_atomic ? action.atomic != AtomicFetch : action.kind == ActWrite && has_bytes;
    needs_old = is_atomic && !(action.atomic == AtomicSwap && !action.fetching);
    read = {piece.fault, 14'(bytes_of(piece, action)), piece.address};
    u_in.put({piece, action});
    u_out.want({stores, needs_old, piece, action});
    if (needs_old) u_words.want(read);
    if (action.kind == ActRead && has_bytes) u_data.want(read);
  endfunction

  read_t uncommitted[$];
  int overtakes = 0;

  always @(posedge clk_i) begin
    if (begins) repeat (250) add_piece();
    if (!resetting) begin
      if (data_read_valid_o || word_read_valid_o) begin
        for (int i = 0; i < uncommitted.size(); i++) begin
          automatic read_t earlier = uncommitted[i];
          check(earlier.address >= read_o.address + 64'(read_o.length) ||
                read_o.address >= earlier.address + 64'(earlier.length),
                "a read waits for an earlier store to its bytes");
          overtakes++;
        end
      end
      if (committed_i) void'(uncommitted.pop_front());
      if (valid_o && issued_o.holds_hazard) begin
        uncommitted.push_back({1'b0, 14'(bytes_of(issued_o.piece, issued_o.action)),
                               issued_o.piece.address});
      end
      check(ready_i || !valid_o, "it is valid only when ready");
    end
    committed_i <= one_in(round % 4 * 4 + 1) && uncommitted.size() != 0;
    if (settled && round == 10) check(overtakes > 100, "reads overtake stores to other places");
  end
endmodule
